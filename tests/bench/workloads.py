"""What the benchmarks run, and the files that they run on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from grow_db import grow, read_fasta, write_fasta

SOURCES = ("protein_queries", "protein_db", "dna_queries", "dna_db")
# The files that real_data makes.
REAL = {
    **{f"protein_{name}": f"{name}.fa" for name in ("sprot", "dolphin", "d300")},
    **{f"dna_{name}": f"{name}.fa" for name in ("rrna", "v4", "v200", "v16", "chr20", "x50", "reads")},
}
# Each is so many of a source's first records.
FIRST = {"protein_first": ("protein_queries", 1), "protein_batch": ("protein_db", 20_000)}
# Each is grown from a source, to so many letters.
GROWN = {
    "protein_large": ("protein_db", 1e9),
    "dna_large": ("dna_db", 2e9),
    "dna_batch": ("dna_queries", 2e7),
}

BLAST = "BLAST+"
DIAMOND = "DIAMOND"
DIAMOND_SENSITIVE = "DIAMOND very-sensitive"
MMSEQS = "MMseqs2"
PEERS = (BLAST, DIAMOND, DIAMOND_SENSITIVE, MMSEQS)


@dataclass(frozen=True)
class Search:
    program: str
    queries: str
    database: str
    peers: tuple[str, ...] = (BLAST,)
    evalue: str = "10"
    most_hits: int = 500
    task: str | None = None
    rounds: int | None = None
    threads: int | None = None  # else those of the command line
    own_flags: tuple[str, ...] = ()  # which no peer has
    forces_form: bool = False  # which a GPU may lack

    @property
    def files(self) -> tuple[str, ...]:
        return self.queries, self.database


@dataclass(frozen=True)
class MakeDb:
    database: str
    peers: tuple[str, ...]
    forces_form = False

    @property
    def files(self) -> tuple[str, ...]:
        return (self.database,)


P300 = Search("blastp", "protein_queries", "protein_large", PEERS)
DP = Search("blastp", "protein_dolphin", "protein_sprot", (DIAMOND_SENSITIVE,), "1e-3", 25)
BLASTX = Search("blastx", "dna_queries", "protein_large", (BLAST, DIAMOND, DIAMOND_SENSITIVE))
TBLASTN = Search("tblastn", "protein_queries", "dna_large")
FORMS = {"filter": ("wgmma", "mma", "shared"), "score": ("dpx", "half2", "int32")}

WORKLOADS: Mapping[str, Search | MakeDb] = {
    "V200": Search("blastn", "dna_v200", "dna_rrna"),
    "V3483": Search("blastn", "dna_v4", "dna_rrna", most_hits=10),
    "V16": Search("blastn", "dna_v16", "dna_rrna", task="blastn"),
    "X50": Search("blastn", "dna_x50", "dna_chr20"),
    "MR": Search("blastn", "dna_reads", "dna_db", most_hits=5),
    "S300": Search("blastp", "protein_d300", "protein_sprot", PEERS),
    "DP": DP,
    "DP-fast": replace(DP, peers=(DIAMOND,), task="blastp-fast"),
    "XR-fast": Search("blastx", "dna_reads", "protein_sprot", (DIAMOND,), "1e-3", 25, "blastx-fast"),
    "S300-psiblast": Search("psiblast", "protein_d300", "protein_sprot", rounds=3),
    "S300-msa": Search("msa", "protein_d300", "protein_sprot", peers=(), most_hits=2000, rounds=3),
    "P300": P300,
    "P300-4threads": replace(P300, peers=(DIAMOND, MMSEQS), threads=4),
    **{
        f"P300-{name}": replace(P300, peers=(), own_flags=("-sensitivity", level))
        for name, level in (("low", "fast"), ("high", "high"), ("exhaustive", "exhaustive"))
    },
    "P300-fast": replace(P300, peers=(), task="blastp-fast"),
    **{
        f"P300-{form}": replace(
            P300, peers=(), own_flags=("-device", "gpu", f"-{kernel}_kernel", form), forces_form=True
        )
        for kernel, forms in FORMS.items()
        for form in forms
    },
    "P1": Search("blastp", "protein_first", "protein_large", PEERS),
    "P20K": Search("blastp", "protein_batch", "protein_large", (DIAMOND, MMSEQS), "1e-3", 25, "blastp-fast"),
    "N300": Search("blastn", "dna_queries", "dna_large", evalue="1e-3", task="blastn"),
    "M300": Search("blastn", "dna_queries", "dna_large"),
    "M14K": Search("blastn", "dna_batch", "dna_large"),
    "blastx": BLASTX,
    "blastx-fast": replace(BLASTX, peers=(), task="blastx-fast"),
    "tblastn": TBLASTN,
    "tblastn-fast": replace(TBLASTN, peers=(), task="tblastn-fast"),
    "makedb-protein": MakeDb("protein_large", (BLAST, DIAMOND)),
    "makedb-dna": MakeDb("dna_large", (BLAST,)),
    "small-cpu": Search("blastp", "protein_queries", "protein_db", threads=1, own_flags=("-device", "cpu")),
}


def is_protein(name: str) -> bool:
    return name.startswith("protein")


def source_of(name: str) -> str:
    return (FIRST.get(name) or GROWN.get(name) or (name,))[0]


@dataclass
class Inputs:
    """Writes each FASTA file when it is first wanted. `scale` multiplies the sizes of the derived ones."""

    sources: Mapping[str, Path]
    scratch: Path
    scale: float

    def fasta(self, name: str) -> Path:
        if name in REAL:
            return self.sources[name].resolve()
        path = self.scratch / f"{name}.fa"
        if path.exists():
            return path
        records = read_fasta(self.sources[source_of(name)])
        if name in FIRST:
            records = records[: max(1, round(FIRST[name][1] * min(self.scale, 1)))]
        with path.open("wb") as out:
            if name in GROWN:
                grow(records, GROWN[name][1] * self.scale, out)
            else:
                write_fasta(records, out)
        return path
