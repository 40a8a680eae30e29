"""Runs the same search with BLAST+ and with shardblast."""

import argparse
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Words = Sequence[str | Path]


class CommandError(Exception):
    pass


def execute(words: Words, folder: Path | None = None, seconds: float | None = None) -> str:
    environment = {**os.environ, "BLAST_USAGE_REPORT": "false"}  # or BLAST+ calls NCBI
    command = shlex.join(map(str, words))
    try:
        done = subprocess.run(
            words, cwd=folder, env=environment, timeout=seconds, capture_output=True, text=True, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise CommandError(f"{command} did not end in {seconds} s") from error
    if done.returncode != 0:
        raise CommandError(f"{command} ended with status {done.returncode}: {done.stderr.strip()[-500:]}")
    return done.stdout


def molecules_of(program: str) -> tuple[str, str]:
    """Those of the queries and of the database, as -dbtype names them."""
    return (
        "prot" if program in ("blastp", "tblastn") else "nucl",
        "prot" if program in ("blastp", "blastx") else "nucl",
    )


def value_of(flag: str, flags: Sequence[str]) -> str | None:
    return flags[flags.index(flag) + 1] if flag in flags else None


class Shardblast:
    name = "shardblast"

    def __init__(self, program: Path, run_flags: Sequence[str] = ()) -> None:
        self.program = program.resolve()
        self.run_flags = run_flags

    def makedb(self, fasta: Words, molecule: str) -> Words:
        return [self.program, "makedb", *fasta, "-dbtype", molecule]

    def search(self, program: str, flags: Sequence[str]) -> Words:
        return [self.program, program, *flags, *self.run_flags]


class Blast:
    name = "blast"

    def __init__(self, folder: Path | None) -> None:
        """By default, the one on the PATH."""
        found = shutil.which("makeblastdb", path=folder)
        if found is None:
            raise FileNotFoundError(f"there is no BLAST+ in {folder or 'the PATH'}")
        if Path(found).resolve().name == "shardblast":
            raise FileNotFoundError(f"{found} is a link to shardblast; name BLAST+'s folder with --blast")
        self.folder = Path(found).absolute().parent

    @cached_property
    def version(self) -> tuple[int, ...]:
        text = execute([self.folder / "blastp", "-version"])
        return tuple(map(int, re.findall(r"\d+", text)[:3]))

    def makedb(self, fasta: Words, molecule: str) -> Words:
        return [self.folder / "makeblastdb", *fasta, "-dbtype", molecule]

    def search(self, program: str, flags: Sequence[str]) -> Words:
        return [self.folder / program, *flags, *self.newer_defaults(flags)]

    def newer_defaults(self, flags: Sequence[str]) -> list[str]:
        """Flags that give an older BLAST+ the defaults of 2.17, which shardblast follows."""
        defaults: dict[str, str] = {}
        if self.version < (2, 14) and value_of("-task", flags) == "blastn-short":
            defaults = {"-evalue": "1000", "-dust": "no"}
        if self.version < (2, 14) and value_of("-task", flags) == "blastp-short":
            defaults = {"-evalue": "20000"}
        if self.version < (2, 17) and value_of("-matrix", flags) == "PAM250" and "-ungapped" not in flags:
            defaults |= {"-gapopen": "15", "-gapextend": "2"}
        return [word for flag, value in defaults.items() if flag not in flags for word in (flag, value)]


Searcher = Blast | Shardblast


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shardblast",
        type=Path,
        default=os.environ.get("SHARDBLAST", ROOT / "build/shardblast"),
        metavar="FILE",
        help="default: $SHARDBLAST, or build/shardblast",
    )
    parser.add_argument("--blast", type=Path, metavar="DIR", help="BLAST+'s programs; default: the PATH")
    parser.add_argument(
        "--run-flags", type=shlex.split, default=[], metavar="TEXT", help="for shardblast: '-device gpu'"
    )
