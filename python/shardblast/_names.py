"""Names of files, in forms that the command's rules for names leave as they are."""

import os
from collections.abc import Iterable
from typing import TypeAlias

from shardblast._errors import InputError

Name: TypeAlias = str | os.PathLike[str]


def encode_name(name: Name) -> bytes:
    encoded = os.fsencode(name)
    if b"\0" in encoded:
        raise InputError(f"{name!r} cannot be a file's name")
    return b"./" + encoded if encoded.startswith(b"-") else encoded  # not a standard stream or a flag


def encode_names(names: Name | Iterable[Name]) -> bytes:
    """As the one value of -db or -in, where blanks separate names."""

    def quoted(name: bytes) -> bytes:
        if len(name.split()) == 1 and name == name.strip() and not name.startswith(b'"'):
            return name
        return b'"%s"' % name.replace(b"\\", b"\\\\").replace(b'"', b'\\"')

    each = [names] if isinstance(names, str | os.PathLike) else names
    return b" ".join(quoted(encode_name(name)) for name in each)
