"""What a check is given: the server, files to ask for, and ways to judge the replies."""

import bisect
import os
import select
import socket
import time
from collections import deque
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from coursetools.grade.check import Failure, NotTried, Silence
from coursetools.grade.client import HOST, Connection, Reply, get_request
from coursetools.grade.patience import PATIENCE, Patience
from coursetools.grade.proc import ProcessTree
from coursetools.grade.site import File, Site
from coursetools.grade.subject import Subject

SHOWN_BYTES = 400
SMALL_WINDOW = 128 * 1024
CONNECT_SECONDS = 2  # If the backlog is full, the kernel tries again after one second.


class WatchedConnection(Connection):
    """Waits with the trial's patience, and keeps what a failure will show."""

    def __init__(self, trial: "Trial", unconnected: socket.socket,
                 seconds: float) -> None:
        super().__init__(unconnected)
        self.trial = trial
        self.sent: deque[bytes | str] = deque(maxlen=5)  # Text tells of an action.
        self.received = b""  # The start of what came since the last send.
        self.was_last = False  # Whether a reply has said that the server will close.
        self.socket.setblocking(False)
        self.note("connect")
        with suppress(BlockingIOError):
            self.socket.connect((HOST, trial.port))
        self._wait(select.POLLOUT, "connect() did not finish", seconds)
        if error := self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise OSError(error, os.strerror(error))

    def note(self, action: bytes | str) -> None:
        self.sent.append(action)
        self.trial.last = self

    def send(self, data: bytes, seconds: float = 0) -> None:
        self.note(data[:SHOWN_BYTES])
        if len(data) > SHOWN_BYTES:
            self.note(f"and {len(data) - SHOWN_BYTES:,} more bytes")
        self.received = b""
        rest = memoryview(data)
        while rest:
            self._wait(select.POLLOUT, "the server stopped reading", seconds)
            with self._counting_resets():
                rest = rest[self.socket.send(rest):]

    def receive_into(self, buffer: memoryview) -> int:
        self.trial.last = self
        self._wait(select.POLLIN, "nothing more, and the connection stayed open"
                   if self.received else "nothing, and the connection stayed open")
        with self._counting_resets():
            count = self.socket.recv_into(buffer)
        self.received += buffer[:min(count, SHOWN_BYTES - len(self.received))]
        return count

    def read_head(self) -> Reply:
        self.trial.replies.append(super().read_head())
        return self.trial.replies[-1]

    def read_reply(self) -> Reply:
        reply = super().read_reply()
        self.was_last = reply.is_last
        return reply

    def half_close(self) -> None:
        self.note("shutdown(SHUT_WR)")
        super().half_close()

    def reset(self) -> None:
        if self.socket.fileno() != -1:
            super().reset()

    def pause(self, seconds: float) -> None:
        self.note(f"wait {seconds:g} s")
        time.sleep(seconds)

    def is_ready(self, events: int, seconds: float) -> bool:
        poll = select.poll()
        poll.register(self.socket, events)
        return bool(poll.poll(seconds * 1000))

    def has_input(self, seconds: float = 0) -> bool:
        """Whether bytes, or the end of the connection, wait in the socket."""
        return self.is_ready(select.POLLIN, seconds)

    def reply_or_close(self) -> Reply | None:
        """The next final reply, or None if the server closes instead."""
        with suppress(ConnectionResetError):
            while self.input.peek(1):
                if (reply := self.read_reply()).status >= 200:
                    return reply
        return None

    def expect_close(self) -> None:
        self.received = b""
        try:
            if self.input.peek(1):
                raise Failure("more bytes after the reply", "the end of the connection")
        except Silence as silence:
            raise Silence(silence.came, "the end of the connection") from None
        except ConnectionResetError:
            pass

    @contextmanager
    def _counting_resets(self) -> Iterator[None]:
        try:
            yield
        except ConnectionError:
            self.trial.resets += 1
            raise

    def _wait(self, events: int, otherwise: str, seconds: float = 0) -> None:
        if not self.trial.patience.wait(partial(self.is_ready, events), seconds):
            raise Silence(otherwise)


class Trial:
    """One run of one check. Its connections close when it ends."""

    def __init__(self, subject: Subject, patience: float = PATIENCE) -> None:
        self._to_close = ExitStack()
        self.subject = subject
        self.site: Site = subject.site
        self.patience = Patience(subject.processes, patience)
        self.last: WatchedConnection | None = None  # The one that a failure shows.
        self.expects_exit = False
        # The end-to-end tests hold the course's own server to more than a check does.
        self.replies: list[Reply] = []
        self.resets = 0

    def __enter__(self) -> "Trial":
        return self

    def __exit__(self, *error: object) -> None:
        self._to_close.close()

    @property
    def port(self) -> int:
        return self.subject.port

    @property
    def server(self) -> ProcessTree:
        return self.subject.processes()[0]

    def connect(self, small_window: bool = False,
                seconds: float = CONNECT_SECONDS) -> WatchedConnection:
        """With a small window, the server's socket is soon full unless we read."""
        unconnected = self._to_close.enter_context(socket.socket())
        if small_window:
            unconnected.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, SMALL_WINDOW)
        connection = WatchedConnection(self, unconnected, seconds)
        self._to_close.callback(connection.reset)  # It leaves no port in TIME_WAIT.
        return connection

    def ask(self, request: bytes) -> Reply:
        """One request, on a connection of its own."""
        with self.connect() as connection:
            return connection.ask(request)

    def get(self, url: str, *fields: str) -> Reply:
        return self.ask(get_request(url, *fields))

    def fetch(self, file: File) -> Reply:
        return expect_file(self.get(file.url), file)

    def expect_service(self, after: str) -> None:
        """Fails unless a new client gets a file."""
        with step(f"a new client {after}"):
            self.fetch(self.site.add())

    def start_download(self, file: File | None = None) -> tuple[WatchedConnection, Reply]:
        """Asks for a large file, and reads only the head of the reply."""
        connection = self.connect(small_window=True)
        connection.send(get_request((file or self.site.big()).url))
        head = expect_status(connection.read_head(), 200)
        connection.note("read the head of the reply, and stop reading")
        return connection, head

    def finish_download(self, connection: WatchedConnection, head: Reply) -> None:
        connection.note("read the rest")
        head.body = connection.read_body(head)
        expect_file(head, self.site.big())

    def memory_failure(self, came: str, expected: str) -> Exception:
        if self.server.is_sanitized():
            return NotTried("a sanitizer keeps freed memory; build without it")
        return Failure(came, expected)


def describe(error: Exception) -> str:
    if isinstance(error, Failure):
        return error.came
    if isinstance(error, (ConnectionResetError, BrokenPipeError)):
        return "the server closed or reset the connection"
    if isinstance(error, ConnectionRefusedError):
        return f"connection refused: nothing listens on {HOST} at that port"
    return str(error)


@contextmanager
def step(what: str) -> Iterator[None]:
    """Makes a failure in the block say which step of the check it came in."""
    try:
        yield
    except Failure as failure:
        raise type(failure)(f"for {what}: {failure.came}", failure.expected) from None
    except ConnectionError as error:
        raise Failure(f"for {what}: {describe(error)}") from None


def expect_status(reply: Reply, *allowed: int) -> Reply:
    if reply.status not in allowed:
        raise Failure(f"status {reply.status}",
                      "status " + " or ".join(map(str, allowed)))
    return reply


def expect_refusal(reply: Reply | None, also: Container[int] = ()) -> None:
    """Accepts any 4xx status, or a connection that closed with no reply."""
    if reply and reply.status // 100 != 4 and reply.status not in also:
        raise Failure(f"status {reply.status}", "a refusal, such as status 400")


def expect_bytes(body: bytes, content: bytes) -> None:
    if body != content:
        same = bisect.bisect(range(1, min(len(body), len(content)) + 1), False,
                             key=lambda size: body[:size] != content[:size])
        raise Failure(
            f"a body of {len(body):,} bytes, with {body[same:same + 20]!r} at offset "
            f"{same:,}",
            f"a body of {len(content):,} bytes, with {content[same:same + 20]!r} there")


def expect_file(reply: Reply, file: File) -> Reply:
    expect_bytes(expect_status(reply, 200).body, file.content)
    return reply
