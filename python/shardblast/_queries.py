"""Queries as a file or as FASTA. A string is never taken for a file's name."""

import io
import os
import re
from collections.abc import Iterable, Mapping
from typing import Protocol, TypeAlias, runtime_checkable

from shardblast._errors import InputError
from shardblast._names import encode_name


@runtime_checkable
class Seq(Protocol):
    """Biopython's."""

    def back_transcribe(self) -> object: ...


@runtime_checkable
class SeqRecord(Protocol):
    """Biopython's."""

    @property
    def id(self) -> str | None: ...
    @property
    def description(self) -> str: ...
    @property
    def seq(self) -> object: ...


Query: TypeAlias = str | Seq | SeqRecord
Queries: TypeAlias = os.PathLike[str] | Query | Iterable[Query] | Mapping[str, Query]
"""A file's Path; a sequence, FASTA text or a Biopython record; several of those; or sequences by title."""

_NOT_OF_A_SEQUENCE = re.compile(r"[^A-Za-z*:\s-]")
_FASTA_OR_FASTQ = re.compile(r"\s*[>@]")


def encode_queries(queries: Queries | None) -> tuple[bytes, bytes | None]:
    """The file's name, and the text that stands in for it."""
    if queries is None:
        return b"-", None
    if isinstance(queries, os.PathLike):
        return encode_name(queries), None
    if isinstance(queries, Mapping):
        records = [_record(str(title), _letters(query)) for title, query in queries.items()]
    elif isinstance(queries, str | Seq | SeqRecord):
        records = [_to_fasta(queries, 1)]
    elif isinstance(queries, Iterable) and not _only_looks_like_queries(queries):
        records = [_to_fasta(query, number) for number, query in enumerate(queries, 1)]
    else:
        raise TypeError(f"queries are a Path, strings or Biopython records, not {type(queries).__name__}")
    if len({record[0] for record in records}) > 1:
        raise InputError("FASTQ text cannot go with other queries in one call")
    return b"queries", "".join(records).encode(errors="surrogateescape")


def _only_looks_like_queries(queries: object) -> bool:
    """Iterating these gives numbers, lines or the names of columns."""
    return isinstance(queries, bytes | io.IOBase) or hasattr(queries, "columns")


def _to_fasta(query: Query, number: int) -> str:
    if isinstance(query, str) and _FASTA_OR_FASTQ.match(query):
        return query.strip() + "\n"
    letters = _letters(query)
    if isinstance(query, SeqRecord) and query.id not in (None, "<unknown id>"):
        return _record(_title(query), letters)
    return _record(f"Query_{number}", letters)


def _title(record: SeqRecord) -> str:
    """Biopython keeps the id in the description of a record from FASTA, but not of others."""
    words = record.description.split(maxsplit=1)
    if words and words[0] == record.id:
        return record.description
    return f"{record.id} {record.description.removeprefix('<unknown description>')}".strip()


def _letters(query: Query) -> str:
    if not isinstance(query, str | Seq | SeqRecord):
        raise TypeError(f"a query is a string or a Biopython record, not {type(query).__name__}")
    sequence = query.seq if isinstance(query, SeqRecord) else query
    if sequence is None:
        raise InputError("a record has no sequence")
    letters = str(sequence) if isinstance(query, str) else str(sequence).replace(".", "-")
    if stray := _NOT_OF_A_SEQUENCE.search(letters):
        raise InputError(
            f"{letters[:60]!r} is not a sequence, as it has {stray[0]!r}; give a file as a pathlib.Path"
        )
    return letters


def _record(title: str, letters: str) -> str:
    if "\n" in title or "\r" in title:
        raise InputError(f"a query's title must be one line, and {title!r} is not")
    blank = " " if title.startswith("?") else ""  # ">?100" would be a gap in the record before
    return f">{blank}{title}\n{letters}\n"
