"""BLAST on a GPU, or on the CPU where there is none.

>>> from pathlib import Path
>>> import shardblast
>>> shardblast.makedb("proteins.fa.gz", dbtype="prot", out="DB")
>>> searcher = shardblast.Searcher("DB")
>>> table = searcher.blastp(Path("queries.fa"), evalue=1e-3).to_pandas()
"""

from shardblast._core import version as __version__
from shardblast._errors import (
    DatabaseError,
    EngineError,
    Error,
    InputError,
    OutOfMemoryError,
    OutputError,
    ShardblastWarning,
)
from shardblast._keywords import Keyword
from shardblast._program import LINKS, PROGRAM, makedb
from shardblast._queries import Queries
from shardblast._results import Hit, Hsp, QueryResult, Results
from shardblast._searcher import DatabaseFacts, Searcher

__all__ = [
    "LINKS",
    "PROGRAM",
    "DatabaseError",
    "DatabaseFacts",
    "EngineError",
    "Error",
    "Hit",
    "Hsp",
    "InputError",
    "Keyword",
    "OutOfMemoryError",
    "OutputError",
    "Queries",
    "QueryResult",
    "Results",
    "Searcher",
    "ShardblastWarning",
    "__version__",
    "makedb",
]
