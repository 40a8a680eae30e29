"""An exception for each of the program's exit statuses."""

import warnings
from collections.abc import Iterable


class Error(Exception):
    """The base of shardblast's errors. The message names the cause."""


class InputError(Error, ValueError):
    """An option or a sequence is wrong."""


class DatabaseError(Error):
    """The database is missing, damaged or of the wrong kind."""


class EngineError(Error):
    """CUDA failed, or the scoring system has no statistics."""


class OutOfMemoryError(Error, MemoryError):
    """The work does not fit the memory that it may use."""


class OutputError(Error):
    """A file cannot be written."""


class ShardblastWarning(UserWarning):
    """What the program would say on standard error, such as that letters were dropped."""


BY_EXIT_STATUS: dict[int, type[Error]] = {
    1: InputError,
    2: DatabaseError,
    3: EngineError,
    4: OutOfMemoryError,
    6: OutputError,
}


def warn(lines: Iterable[str], stacklevel: int) -> None:
    """`stacklevel` counts from the caller."""
    for line in lines:
        warnings.warn(line.removeprefix("warning: "), ShardblastWarning, stacklevel=stacklevel + 1)
