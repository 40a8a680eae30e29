"""The command lines of shardblast and its peers. Paths are relative to the folder of one run."""

import os
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from workloads import BLAST, DIAMOND, DIAMOND_SENSITIVE, MMSEQS, Search

HITS = "hits.tsv"
REPORT = "report.json"

Command = list[str | int | Path]


@dataclass(frozen=True)
class Job:
    search: Search
    queries: Path
    database: Path
    threads: int


class Tool(ABC):
    """Tools of one family read the same databases."""

    name: str
    family: str

    @abstractmethod
    def version(self) -> Command: ...

    @abstractmethod
    def make_database(self, fasta: Path, protein: bool, out: Path, threads: int) -> list[Command]: ...

    @abstractmethod
    def search(self, job: Job) -> list[Command]: ...


def blast_flags(job: Job) -> Command:
    search = job.search
    output = ("-out", "msa", "-hits", HITS) if search.program == "msa" else ("-outfmt", "6", "-out", HITS)
    return [
        *("-query", job.queries, "-db", job.database, *output),
        *("-evalue", search.evalue, "-max_target_seqs", search.most_hits, "-num_threads", job.threads),
        *(("-task", search.task) if search.task else ()),
        *(("-num_iterations", search.rounds) if search.rounds else ()),
    ]


class Shardblast(Tool):
    name = family = "shardblast"

    def __init__(self, program: Path) -> None:
        self.program = program

    def version(self) -> Command:
        return [self.program, "-version"]

    def make_database(self, fasta: Path, protein: bool, out: Path, threads: int) -> list[Command]:
        return [[self.program, "makedb", "-in", fasta, "-dbtype", "prot" if protein else "nucl", "-out", out]]

    def search(self, job: Job) -> list[Command]:
        return [
            [self.program, job.search.program, *blast_flags(job), *job.search.own_flags, "-report", REPORT]
        ]


class Blast(Tool):
    name = family = BLAST

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def version(self) -> Command:
        return [self.folder / "blastp", "-version"]

    def make_database(self, fasta: Path, protein: bool, out: Path, threads: int) -> list[Command]:
        kind = "prot" if protein else "nucl"
        return [[self.folder / "makeblastdb", "-in", fasta, "-dbtype", kind, "-out", out]]

    def search(self, job: Job) -> list[Command]:
        return [[self.folder / job.search.program, *blast_flags(job)]]


class Diamond(Tool):
    family = DIAMOND

    def __init__(self, program: Path, name: str, *flags: str) -> None:
        self.program, self.name, self.flags = program, name, flags

    def version(self) -> Command:
        return [self.program, "version"]

    def make_database(self, fasta: Path, protein: bool, out: Path, threads: int) -> list[Command]:
        return [[self.program, "makedb", "--in", fasta, "--db", out, "--threads", threads]]

    def search(self, job: Job) -> list[Command]:
        files: Command = ["--query", job.queries, "--db", job.database, "--out", HITS]
        limits: Command = ["-e", job.search.evalue, "-k", job.search.most_hits, "--threads", job.threads]
        return [[self.program, job.search.program, *files, *limits, *self.flags]]


class Mmseqs(Tool):
    family = MMSEQS

    def __init__(self, program: Path, on_gpu: bool) -> None:
        self.program, self.on_gpu = program, on_gpu
        self.name = f"{MMSEQS}-GPU" if on_gpu else MMSEQS

    def version(self) -> Command:
        return [self.program, "version"]

    def make_database(self, fasta: Path, protein: bool, out: Path, threads: int) -> list[Command]:
        if not self.on_gpu:
            return [[self.program, "createdb", fasta, out]]
        return [
            [self.program, "createdb", fasta, f"{out}-plain"],
            [self.program, "makepaddedseqdb", f"{out}-plain", out, "--threads", threads],
        ]

    def search(self, job: Job) -> list[Command]:
        files: Command = ["queries", job.database, "found"]
        limits: Command = ["-a", "-e", job.search.evalue, "--max-seqs", job.search.most_hits]
        device = ("--gpu", "1") if self.on_gpu else ()
        return [
            [self.program, "createdb", job.queries, "queries"],
            [self.program, "search", *files, "work", *limits, *device, "--threads", job.threads],
            [self.program, "convertalis", *files, HITS, "--threads", job.threads],
        ]


def find_program(name: str) -> Path | None:
    """Passes over shardblast's own links under the names of BLAST+'s commands."""
    for folder in os.get_exec_path():
        if (found := shutil.which(name, path=folder)) and Path(found).resolve().name != "shardblast":
            return Path(found).absolute()
    return None


def find_peers(mmseqs_on_gpu: bool) -> dict[str, Tool]:
    peers: dict[str, Tool] = {}
    if blastp := find_program("blastp"):
        peers[BLAST] = Blast(blastp.parent)
    if diamond := find_program("diamond"):
        peers[DIAMOND] = Diamond(diamond, DIAMOND)
        peers[DIAMOND_SENSITIVE] = Diamond(diamond, DIAMOND_SENSITIVE, "--very-sensitive")
    if mmseqs := find_program("mmseqs"):
        peers[MMSEQS] = Mmseqs(mmseqs, mmseqs_on_gpu)
    return peers
