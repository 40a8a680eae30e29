"""Keyword arguments as the values of the command's flags."""

import difflib
import functools
import itertools
import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from shardblast import _core
from shardblast._names import encode_name

Keyword: TypeAlias = str | float | os.PathLike[str] | Iterable[float] | None
"""A flag's value as typed, or as a number, a bool, a path or several numbers. None is the default."""


class Flag(NamedTuple):
    group: str
    name: str
    form: str
    help: str
    default: str


@functools.cache
def opening_flags() -> dict[str, Flag]:
    return {flag.name: flag for flag in map(Flag._make, _core.opening_keywords())}


@functools.cache
def search_flags(command: str, gives_text: bool = False) -> dict[str, Flag]:
    return {flag.name: flag for flag in map(Flag._make, _core.search_keywords(command, gives_text))}


def encode_keywords(
    caller: str, flags: Mapping[str, Flag], keywords: Mapping[str, Keyword]
) -> dict[str, bytes]:
    for name in keywords:
        if name not in flags:
            raise TypeError(f"{caller}() has no keyword '{name}'; {_advise(name, flags)}")
    return {name: _encode(flags[name], value) for name, value in keywords.items() if value is not None}


def _advise(name: str, flags: Mapping[str, Flag]) -> str:
    if name in opening_flags():
        return "give it to Searcher()"
    if name in search_flags("blastp", True) and name not in search_flags("blastp"):
        return "it is for Searcher.report()"
    similar = difflib.get_close_matches(name, flags, n=1, cutoff=0.75)
    return f"did you mean '{similar[0]}'?" if similar else "help() lists its keywords"


def _encode(flag: Flag, value: Keyword) -> bytes:
    if flag.form in ("FILE", "DIR"):
        if not isinstance(value, str | os.PathLike):
            raise TypeError(f"{flag.name} takes a path, not {type(value).__name__}")
        return encode_name(value)
    if isinstance(value, bool):
        return ((b"F", b"T") if flag.name == "comp_based_stats" else (b"no", b"yes"))[value]
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return b"%d" % int(value)
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return ("-" if flag.form == "START-STOP" else " ").join(map(str, value)).encode()
    return str(value).encode()


def describe(flags: Mapping[str, Flag]) -> str:
    """For the end of a method's docstring."""
    lines = []
    for group, members in itertools.groupby(flags.values(), key=lambda flag: flag.group):
        lines += ["", f"{group}:"]
        for flag in members:
            default = f" (default {flag.default})" if flag.default else ""
            lines.append(f"    {flag.name}={flag.form or 'True'}: {flag.help}{default}")
    return "\n".join(lines)
