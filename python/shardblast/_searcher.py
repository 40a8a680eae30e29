"""A database that stays open, and its searches."""

import inspect
import os
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple, Self, TypeVar

from shardblast import _core
from shardblast._errors import Error, InputError, warn
from shardblast._keywords import Keyword, describe, encode_keywords, opening_flags, search_flags
from shardblast._names import Name, encode_names
from shardblast._queries import Queries, encode_queries
from shardblast._results import Results

_T = TypeVar("_T")


class DatabaseFacts(NamedTuple):
    """What `shardblast dbinfo` says first."""

    title: str
    dbtype: Literal["prot", "nucl"]
    sequences: int
    letters: int


class Searcher:
    """Opens a database once, and keeps what fits of it in the memory of the GPU, or else of the host.

    Each program is a method, whose keywords are the command's flags. Searches release the GIL and stop at
    Ctrl-C. Those of several threads take turns. One that fails leaves the Searcher usable.
    """

    database: DatabaseFacts
    remarks: list[str]
    """Which device was chosen, if that was left open."""

    def __init__(
        self, db: Name | Iterable[Name], dbtype: Literal["prot", "nucl"] | None = None, **keywords: Keyword
    ) -> None:
        """`db` is one or several databases, ours or BLAST+'s, here or in BLASTDB.

        `dbtype` is needed only where a name has a database of each kind.
        """
        arguments = encode_names(db), dbtype, encode_keywords("Searcher", opening_flags(), keywords)
        self._process = os.getpid()
        # The work is done there, so that the caller waits in Python, where signals are handled.
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="shardblast")
        self._turn = threading.Lock()
        opened = self._run(lambda: _core.OpenDatabase(*arguments))
        self._opened: _core.OpenDatabase | None = opened
        self.database = DatabaseFacts(*opened.facts())
        self.remarks = opened.remarks()
        warn(opened.take_warnings(), stacklevel=2)

    def blastp(self, queries: Queries, *, aligned_rows: bool = False, **keywords: Keyword) -> Results:
        """Searches a protein database with proteins."""
        return self._search("blastp", queries, aligned_rows, keywords)

    def blastn(self, queries: Queries, *, aligned_rows: bool = False, **keywords: Keyword) -> Results:
        """Searches a nucleotide database with nucleotides."""
        return self._search("blastn", queries, aligned_rows, keywords)

    def blastx(self, queries: Queries, *, aligned_rows: bool = False, **keywords: Keyword) -> Results:
        """Searches a protein database with translated nucleotides."""
        return self._search("blastx", queries, aligned_rows, keywords)

    def tblastn(
        self, queries: Queries | None = None, *, aligned_rows: bool = False, **keywords: Keyword
    ) -> Results:
        """Searches a translated nucleotide database with proteins, or with the profile `in_pssm`."""
        return self._search("tblastn", queries, aligned_rows, keywords)

    def tblastx(self, queries: Queries, *, aligned_rows: bool = False, **keywords: Keyword) -> Results:
        """Searches a translated nucleotide database with translated nucleotides."""
        return self._search("tblastx", queries, aligned_rows, keywords)

    def psiblast(
        self, queries: Queries | None = None, *, aligned_rows: bool = False, **keywords: Keyword
    ) -> Results:
        """Searches a protein database in rounds, from proteins, `in_msa` or `in_pssm`; gives every round."""
        return self._search("psiblast", queries, aligned_rows, keywords)

    def msa(self, queries: Queries, out: Name, *, aligned_rows: bool = False, **keywords: Keyword) -> Results:
        """Writes a multiple alignment of each protein into the folder `out`; gives each one's last round."""
        return self._search("msa", queries, aligned_rows, keywords | {"out": out})

    def report(
        self,
        program: Literal["blastp", "blastn", "blastx", "tblastn", "tblastx", "psiblast"],
        queries: Queries | None = None,
        **keywords: Keyword,
    ) -> str:
        """The text that the command would write. Takes the program's keywords, `outfmt` and its kin."""
        values = encode_keywords("report", search_flags(program, True), keywords)
        search = (program, *encode_queries(queries), values)
        return self._wait_for(lambda opened, cancel: opened.report(search, cancel), stacklevel=2)

    def close(self) -> None:
        """Waits for the searches in hand, and frees the memory. Dropping the Searcher does the same."""
        self._thread.shutdown()
        with self._turn:
            if self._opened is not None:
                self._opened.close()
            self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _search(
        self, command: str, queries: Queries | None, aligned_rows: bool, keywords: Mapping[str, Keyword]
    ) -> Results:
        values = encode_keywords(command, search_flags(command), keywords)
        search = (command, *encode_queries(queries), values)
        return Results(
            self._wait_for(
                lambda opened, cancel: opened.search(search, bool(aligned_rows), cancel), stacklevel=3
            )
        )

    def _wait_for(self, search: Callable[[_core.OpenDatabase, _core.Cancel], _T], stacklevel: int) -> _T:
        if os.getpid() != self._process:
            raise Error("a Searcher does not survive fork(); use threads, or multiprocessing's 'spawn'")
        cancel = _core.Cancel()

        def work() -> tuple[_T, list[str]]:
            with self._turn:
                if self._opened is None:
                    raise InputError("this Searcher is closed")
                return search(self._opened, cancel), self._opened.take_warnings()

        try:
            answer, warnings = self._run(work)
        finally:
            cancel.request()
        warn(warnings, stacklevel + 1)
        return answer

    def _run(self, work: Callable[[], _T]) -> _T:
        try:
            running = self._thread.submit(work)
        except RuntimeError:  # it is closed, or the main thread has ended
            running = None
        return work() if running is None else running.result()


def _document_keywords() -> None:
    methods = {"__init__": opening_flags()}
    for command in ("blastp", "blastn", "blastx", "tblastn", "tblastx", "psiblast", "msa"):
        methods[command] = search_flags(command)
    for name, flags in methods.items():
        method = getattr(Searcher, name)
        method.__doc__ = f"{inspect.getdoc(method)}\n{describe(flags)}"


_document_keywords()
