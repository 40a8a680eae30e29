"""Starts `shardblast serve`, and speaks to it byte by byte. For the server's benchmarks and tests."""

import base64
import http.client
import os
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

Word = str | Path
PATIENCE_SECONDS = 120


def records_of(fasta: Path) -> list[bytes]:
    return [b">" + record.rstrip() + b"\n" for record in (b"\n" + fasta.read_bytes()).split(b"\n>")[1:]]


def environment(**more: str) -> dict[str, str]:
    """Without any server of the user's."""
    return {name: value for name, value in os.environ.items() if name != "SHARDBLAST_SERVER"} | more


def join_fields(fields: Mapping[str, bytes]) -> bytes:
    return b"".join(b"%s %d\n%s" % (name.encode(), len(value), value) for name, value in fields.items())


def split_fields(data: bytes) -> list[tuple[str, bytes]]:
    fields, at = [], 0
    while at < len(data):
        start = data.index(b"\n", at) + 1
        name, size = data[at:start].split()
        at = start + int(size)
        fields.append((name.decode(), data[start:at]))
    return fields


def text_of(answer: bytes) -> bytes:
    """What the command would print; or its error, after the exit status."""
    return b"".join(text for name, text in split_fields(answer) if name not in ("wait", "notice"))


def read_reply(connection: socket.socket) -> tuple[int, bytes]:
    with connection, http.client.HTTPResponse(connection) as reply:
        reply.begin()
        return reply.status, reply.read()


@dataclass
class Server:
    address: str
    process: subprocess.Popen[bytes]
    token: str

    def send(self, data: bytes) -> socket.socket:
        if self.address.startswith("http://"):
            url = urlsplit(self.address)
            connection = socket.create_connection((url.hostname, url.port or 0))
        else:
            connection = socket.socket(socket.AF_UNIX)
            connection.connect(self.address)
        connection.settimeout(PATIENCE_SECONDS)
        connection.sendall(data)
        return connection

    def head(self, path: str, body_bytes: int | None = None, more: str = "") -> bytes:
        """Of a POST if there is a body."""
        secret = base64.b64encode(f"shardblast:{self.token}".encode()).decode()
        method, length = ("GET", "") if body_bytes is None else ("POST", f"Content-Length: {body_bytes}\r\n")
        lines = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic {secret}\r\n"
        return f"{lines}{length}{more}\r\n".encode()

    def post(self, path: str, body: bytes) -> socket.socket:
        return self.send(self.head(path, len(body)) + body)

    def get(self, path: str) -> tuple[int, bytes]:
        return read_reply(self.send(self.head(path)))

    def info(self) -> dict[str, bytes]:
        return dict(split_fields(self.get("/info")[1]))

    def request(self, command: str, queries: bytes, flags: Mapping[str, str]) -> bytes:
        """The body of a POST to /search."""
        own = {"command": command.encode(), "stamp": self.info()["stamp"], "queries": queries}
        return join_fields(own | {name: value.encode() for name, value in flags.items()})


@contextmanager
def serving(command: Sequence[Word], token: str = "", folder: Path | None = None) -> Iterator[Server]:
    """Waits until the server that this command starts is ready."""
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        env=environment(SHARDBLAST_TOKEN=token),
        cwd=folder,
    ) as process:
        try:
            address = process.stdout.readline().decode().strip() if process.stdout else ""
            if not address:
                raise RuntimeError(f"the server ended with status {process.wait()}")
            yield Server(address, process, token)
        finally:
            process.terminate()
