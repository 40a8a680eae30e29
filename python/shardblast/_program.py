"""The program that the package holds, and what it does for the package."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from shardblast._errors import BY_EXIT_STATUS, Error, warn
from shardblast._names import Name, encode_name, encode_names

PROGRAM = Path(__file__).parent / "bin" / "shardblast"
"""The command-line program."""

LINKS = Path(__file__).parent / "links"
"""A folder in which the program has BLAST+'s names. Put it on the PATH to stand in for BLAST+."""


def makedb(
    files: Name | Iterable[Name],
    dbtype: Literal["prot", "nucl"],
    out: Name,
    *,
    title: str | None = None,
    parse_seqids: bool = False,
    taxid: int | None = None,
    taxid_map: Name | None = None,
    append: bool = False,
    chunk_letters: int | None = None,
    host_memory: int | str | None = None,
    num_threads: int | None = None,
) -> None:
    """Builds the database `out` from files of FASTA or FASTQ, plain or compressed.

    The keywords are the flags of `shardblast makedb`. After an error or Ctrl-C, a database that was there is
    as it was.
    """
    values = {
        "-in": encode_names(files),
        "-dbtype": dbtype,
        "-out": encode_name(out),
        "-title": title,
        "-taxid": taxid,
        "-taxid_map": None if taxid_map is None else encode_name(taxid_map),
        "-chunk_letters": chunk_letters,
        "-host_memory": host_memory,
        "-num_threads": num_threads,
    }
    words: list[str | bytes] = ["makedb"]
    for flag, value in values.items():
        if value is not None:
            words += [flag, value if isinstance(value, bytes) else str(value)]
    words += [flag for flag, is_on in (("-parse_seqids", parse_seqids), ("-append", append)) if is_on]
    warn((line for line in _run(words) if not line.startswith("made ")), stacklevel=2)


def _run(words: list[str | bytes]) -> list[str]:
    """Returns the program's messages. In a process of its own, work can be ended at any point."""
    with subprocess.Popen(
        [PROGRAM, *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | {"SHARDBLAST_ALONE": "1"},  # this interpreter may be one of a launcher's tasks
        errors="replace",
    ) as process:
        try:
            said = process.communicate()[1]
        except BaseException:
            process.terminate()  # unlike the kill of subprocess.run(), it lets the program tidy up
            process.wait()
            raise
    if process.returncode != 0:
        message = said.rpartition("shardblast: error: ")[2].strip()
        raise BY_EXIT_STATUS.get(process.returncode, Error)(
            message or f"{PROGRAM} ended with status {process.returncode}"
        )
    return [line.removeprefix("shardblast: ") for line in said.splitlines()]
