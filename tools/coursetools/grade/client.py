"""An HTTP client that sends exactly the bytes that it is given.

The grader and the end-to-end tests both use it.
"""

import http.client
import io
import re
import socket
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlencode

HOST = "127.0.0.1"
FORM = "application/x-www-form-urlencoded"
MAX_LINE = 1 << 16
MAX_BODY = 1 << 28

SomeConnection = TypeVar("SomeConnection", bound="Connection")


class BadReply(Exception):
    """The server sent bytes that are not an HTTP reply."""


@dataclass(repr=False)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes
    version: str = "HTTP/1.1"

    @property
    def text(self) -> str:
        return self.body.decode()

    @property
    def redirect(self) -> tuple[int, str | None]:
        return self.status, self.headers["Location"]

    @property
    def is_last(self) -> bool:
        """Whether the server says that it will close the connection now."""
        option = self.headers.get("Connection", "").lower()
        return "close" in option or (self.version == "HTTP/1.0" and not option)

    def __repr__(self) -> str:
        return f"<{self.status} {self.body[:60]!r}>"


def get_request(path: str, *fields: str, method: str = "GET") -> bytes:
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost", *fields, "", ""]
    return "\r\n".join(lines).encode()


def post_request(path: str, body: bytes, *fields: str) -> bytes:
    length = f"Content-Length: {len(body)}"
    return get_request(path, length, *fields, method="POST") + body


def form_request(path: str, name: str | bytes, password: str, *fields: str) -> bytes:
    body = urlencode({"username": name, "password": password}).encode()
    return post_request(path, body, f"Content-Type: {FORM}", *fields)


class _Input(io.RawIOBase):
    """Lets io.BufferedReader read from a function."""

    def __init__(self, receive_into: Callable[[memoryview], int]) -> None:
        self.receive_into = receive_into

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self.receive_into(buffer)


class Connection:
    """Speaks HTTP on a connected socket."""

    def __init__(self, connected: socket.socket) -> None:
        self.socket = connected
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = io.BufferedReader(_Input(self.receive_into))

    def __enter__(self: SomeConnection) -> SomeConnection:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def send(self, data: bytes) -> None:
        self.socket.sendall(data)

    def receive_into(self, buffer: memoryview) -> int:
        return self.socket.recv_into(buffer)

    def read_head(self) -> Reply:
        """Reads a reply's status and fields, and leaves its body in self.input."""
        line = self.input.readline(MAX_LINE)
        if not line:
            raise ConnectionError("the server closed the connection with no reply")
        match = re.fullmatch(rb"(HTTP/1\.[01]) ([1-5]\d\d)( [^\r\n]*)?\r\n", line)
        if not match:
            raise BadReply(f"{line[:60]!r}, which is not a status line that ends in CRLF")
        try:
            fields = http.client.parse_headers(self.input)
        except http.client.HTTPException as error:
            raise BadReply(f"a head that cannot be read: {error}") from None
        return Reply(int(match[2]), fields, b"", match[1].decode())

    def read_body(self, head: Reply) -> bytes:
        """Finds the end of the body as RFC 9112, section 6.3, says."""
        if head.status < 200 or head.status in (204, 304):
            return b""
        if "chunked" in head.headers.get("Transfer-Encoding", "").lower():
            return self._read_chunks()
        lengths = {text.strip() for text in head.headers.get_all("Content-Length", [])}
        if not lengths:
            return self.read_until_closed()
        length = lengths.pop()
        if lengths or not re.fullmatch("[0-9]{1,18}", length):
            raise BadReply("a Content-Length that is not one whole number")
        return self._read_exactly(int(length))

    def read_reply(self) -> Reply:
        reply = self.read_head()
        reply.body = self.read_body(reply)
        return reply

    def ask(self, data: bytes) -> Reply:
        self.send(data)
        return self.read_reply()

    def read_until_closed(self) -> bytes:
        data = bytearray()
        while piece := self.input.read1(1 << 18):
            data += piece
            if len(data) > MAX_BODY:
                raise BadReply(f"more than {MAX_BODY:,} bytes")
        return bytes(data)

    def half_close(self) -> None:
        self.socket.shutdown(socket.SHUT_WR)

    def reset(self) -> None:
        linger = struct.pack("ii", 1, 0)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        self.close()

    def close(self) -> None:
        self.input.close()
        self.socket.close()

    def _read_exactly(self, count: int) -> bytes:
        if count > MAX_BODY:
            raise BadReply(f"a body of {count:,} bytes")
        data = self.input.read(count)
        if len(data) < count:
            raise ConnectionError(
                f"the connection closed after {len(data):,} of {count:,} bytes")
        return data

    def _read_chunks(self) -> bytes:
        body = bytearray()
        while len(body) <= MAX_BODY:
            line = self.input.readline(MAX_LINE)
            match = re.fullmatch(rb"([0-9a-fA-F]+)[ \t]*(;.*)?\r\n", line)
            if not match:
                raise BadReply(f"{line[:60]!r}, which is not the size of a chunk")
            size = int(match[1], 16)
            if size == 0:
                http.client.parse_headers(self.input)  # The trailer.
                return bytes(body)
            body += self._read_exactly(size + len(b"\r\n"))[:size]
        raise BadReply(f"more than {MAX_BODY:,} bytes")
