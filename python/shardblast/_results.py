"""What a search finds. core/objects.cpp fills in the fields, by their order."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas


@dataclass(slots=True)
class Hsp:
    """One local alignment.

    Positions count from 1 and include both ends. On a translated side they count bases, and on the minus
    strand the start is above the end. The rows are empty unless the search had `aligned_rows=True`.
    """

    score: int
    bit_score: float
    evalue: float
    query_start: int
    query_end: int
    subject_start: int
    subject_end: int
    query_frame: int
    subject_frame: int
    length: int
    identities: int
    positives: int
    gaps: int
    gap_opens: int
    query_row: str = field(repr=False)
    subject_row: str = field(repr=False)

    @property
    def mismatches(self) -> int:
        """Columns with two different letters."""
        return self.length - self.identities - self.gaps

    @property
    def percent_identity(self) -> float:
        """Of all columns, gaps included."""
        return 100 * self.identities / self.length


@dataclass(slots=True)
class Hit:
    """A subject and its alignments, best first. `id` is the title's first word; `ordinal` counts from 0."""

    id: str
    title: str
    ordinal: int
    length: int
    hsps: list[Hsp]


@dataclass(slots=True)
class QueryResult:
    """A query and its hits, best first. `round` counts psiblast's and msa's from 1, and is otherwise 0."""

    id: str
    title: str
    ordinal: int
    length: int
    hits: list[Hit] = field(repr=False)
    round: int
    has_converged: bool

    def to_pandas(self) -> "pandas.DataFrame":
        """As Results.to_pandas(), for this query alone."""
        return _to_pandas([self])


class Results(list[QueryResult]):
    """A result for each query, in order, with or without hits. In psiblast, one for each of its rounds."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each HSP, with BLAST+'s names for columns. The first twelve are those of -outfmt 6."""
        return _to_pandas(self)

    def __repr__(self) -> str:
        return f"<Results of {len(self)} queries, with {sum(len(query.hits) for query in self)} hits>"


_QUERY, _HIT, _HSP = range(3)
_COLUMNS = {
    "qseqid": (_QUERY, "id", "str"),
    "sseqid": (_HIT, "id", "str"),
    "pident": (_HSP, "percent_identity", "float64"),
    "length": (_HSP, "length", "int64"),
    "mismatch": (_HSP, "mismatches", "int64"),
    "gapopen": (_HSP, "gap_opens", "int64"),
    "qstart": (_HSP, "query_start", "int64"),
    "qend": (_HSP, "query_end", "int64"),
    "sstart": (_HSP, "subject_start", "int64"),
    "send": (_HSP, "subject_end", "int64"),
    "evalue": (_HSP, "evalue", "float64"),
    "bitscore": (_HSP, "bit_score", "float64"),
    "score": (_HSP, "score", "int64"),
    "nident": (_HSP, "identities", "int64"),
    "positive": (_HSP, "positives", "int64"),
    "gaps": (_HSP, "gaps", "int64"),
    "qframe": (_HSP, "query_frame", "int64"),
    "sframe": (_HSP, "subject_frame", "int64"),
    "qlen": (_QUERY, "length", "int64"),
    "slen": (_HIT, "length", "int64"),
    "stitle": (_HIT, "title", "str"),
    "qseq": (_HSP, "query_row", "str"),
    "sseq": (_HSP, "subject_row", "str"),
    "round": (_QUERY, "round", "int64"),
}


def _to_pandas(results: Iterable[QueryResult]) -> "pandas.DataFrame":
    import pandas  # optional, and slow to import

    rows = [(query, hit, hsp) for query in results for hit in query.hits for hsp in hit.hsps]
    owners = [[row[level] for row in rows] for level in (_QUERY, _HIT, _HSP)]
    return pandas.DataFrame(
        {
            name: pandas.Series(list(map(attrgetter(attribute), owners[level])), dtype=dtype)
            for name, (level, attribute, dtype) in _COLUMNS.items()
        }
    )
