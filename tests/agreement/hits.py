"""Tables of hits in format 6, and the measures of docs/agreement.md."""

import gzip
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

SHARES = (
    "pair_recall",
    "hsp_recall",
    "rows_same",
    "best_not_worse",
    "best_same",
    "evalue_close",
    "columns_same",
    "order_same",
)
EXTRAS = ("extra_pairs", "extra_rows")
BIN = 1000


class Row(NamedTuple):
    bits: float
    evalue: float
    query: tuple[int, int]
    subject: tuple[int, int]
    columns: tuple[str, ...]  # pident, length, mismatch and gapopen


Hits = dict[str, dict[str, list[Row]]]  # by query, then by subject, in the table's order


def read_text(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()


def read_fasta(path: Path) -> list[tuple[str, str]]:
    """Each record's header and letters."""
    records = (record.partition("\n") for record in ("\n" + read_text(path)).split("\n>")[1:])
    return [(header, "".join(letters.split())) for header, _, letters in records]


def write_fasta(path: Path, records: Iterable[tuple[str, str]]) -> Path:
    path.write_text("".join(f">{header}\n{letters}\n" for header, letters in records))
    return path


def parse_hits(text: str) -> Hits:
    """The twelve standard columns come first; others are ignored."""
    hits: Hits = {}
    for line in text.splitlines():
        if not line.startswith("#"):
            f = line.split("\t")
            ends = (int(f[6]), int(f[7])), (int(f[8]), int(f[9]))
            row = Row(float(f[11]), float(f[10]), *ends, tuple(f[2:6]))
            hits.setdefault(f[0], {}).setdefault(f[1], []).append(row)
    return hits


def covers_half(found: tuple[int, int], wanted: tuple[int, int]) -> bool:
    shared = min(max(found), max(wanted)) - max(min(found), min(wanted)) + 1
    same_strand = (found[0] <= found[1]) == (wanted[0] <= wanted[1])
    return same_strand and 2 * shared >= abs(wanted[1] - wanted[0]) + 1


def are_covered(wanted: list[Row], found: list[Row]) -> Iterator[bool]:
    # A row that covers half of another reaches its middle, so only that bin need be searched.
    bins: dict[int, list[Row]] = defaultdict(list)
    for row in found:
        for number in range((min(row.subject) - 1) // BIN, (max(row.subject) + 1) // BIN + 1):
            bins[number].append(row)
    for row in wanted:
        near = bins[sum(row.subject) // 2 // BIN]
        yield any(covers_half(o.subject, row.subject) and covers_half(o.query, row.query) for o in near)


class Agreement:
    """Counts BLAST+'s rows up to `evalue` among each query's first `top` subjects, in many searches."""

    def __init__(self, evalue: float = 1e-3, top: int = 250) -> None:
        self.evalue = evalue
        self.top = top
        self.marks: dict[str, list[float]] = defaultdict(list)
        self.extras = dict.fromkeys(EXTRAS, 0)

    def add(self, reference: Hits, found: Hits) -> "Agreement":
        for query, subjects in reference.items():
            self.add_query(subjects, found.get(query, {}))
        for query, subjects in found.items():
            for subject, rows in list(subjects.items())[: self.top]:
                is_extra = subject not in reference.get(query, {})
                self.extras["extra_pairs"] += is_extra and any(row.evalue <= self.evalue for row in rows)
        return self

    def add_query(self, reference: dict[str, list[Row]], found: dict[str, list[Row]]) -> None:
        covered: list[bool] = []
        same: list[bool] = []
        places = {subject: place for place, subject in enumerate(found)}
        previous_place = -1
        for subject, rows in list(reference.items())[: self.top]:
            wanted = [row for row in rows if row.evalue <= self.evalue]
            if not wanted:
                continue
            ours = found.get(subject, [])
            self.marks["pair_recall"].append(bool(ours))
            covered += are_covered(wanted, ours)
            same += map(set(ours).__contains__, wanted)
            if ours and self.add_best_rows(wanted, ours):
                self.marks["order_same"].append(places[subject] > previous_place)
                previous_place = places[subject]
        if same:
            self.marks["hsp_recall"].append(fmean(covered))
            self.marks["rows_same"].append(fmean(same))

    def add_best_rows(self, wanted: list[Row], ours: list[Row]) -> bool:
        """Whether the two have the same score and ends."""
        best, our_best = max(wanted), max(ours)
        self.extras["extra_rows"] += max(0, sum(row.evalue <= self.evalue for row in ours) - len(wanted))
        self.marks["best_not_worse"].append(our_best.bits >= 0.99 * best.bits)
        is_same = (our_best.bits, our_best.query, our_best.subject) == (best.bits, best.query, best.subject)
        self.marks["best_same"].append(is_same)
        if is_same:
            self.marks["evalue_close"].append(abs(our_best.evalue - best.evalue) <= 0.1 * best.evalue)
            self.marks["columns_same"].append(our_best.columns == best.columns)
        return is_same

    def measures(self) -> dict[str, float]:
        """A share of nothing is 0, so that it meets no floor."""
        pairs = len(self.marks["pair_recall"])
        shares = {name: fmean(self.marks[name] or [0]) for name in SHARES}
        return {"pairs": pairs, **shares, **{name: n / max(pairs, 1) for name, n in self.extras.items()}}
