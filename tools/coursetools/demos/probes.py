"""A probe is a client that shows a trouble on one stage, and shows it gone on the next.

It is not told which of the two it is talking to.
"""

import contextlib
import http.client
import os
import resource
import socket
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from coursetools.demos.demo_server import PATIENCE, running_demo

WAIT = 3  # Seconds after which a probe says that no reply came.
BURST = 100
CROWD = 2000


@dataclass(frozen=True)
class Finding:
    trouble: bool
    seen: str


@dataclass(frozen=True)
class Demo:
    program: Path
    data_dir: Path

    def running(
        self, log: int = subprocess.DEVNULL
    ) -> contextlib.AbstractContextManager[int]:
        return running_demo(self.program, self.data_dir, log)


class Client:
    """Speaks the line protocol, and takes silence for an answer."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), WAIT)
        self.received = b""

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def send(self, text: str) -> None:
        self.socket.sendall(text.encode())

    def lines_until(self, last: str) -> list[str] | None:
        """The lines before `last`, or None if that does not come."""
        ending = f"{last}\n".encode()
        with contextlib.suppress(TimeoutError, ConnectionError):
            while ending not in self.received and (more := self.socket.recv(4096)):
                self.received += more
        before, found, self.received = self.received.partition(ending)
        return before.decode().splitlines() if found else None

    def signs(self, entry: str) -> bool:
        self.send(f"SIGN {entry}\n")
        return self.lines_until("OK") is not None


def entries(port: int) -> list[str]:
    with Client(port) as reader:
        reader.send("LIST\n")
        return reader.lines_until("END") or []


def fetch(port: int, path: str, form: str | None = None, cookie: str = "",
          ) -> tuple[http.client.HTTPResponse, str]:
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": cookie}
    connection = http.client.HTTPConnection("127.0.0.1", port, PATIENCE)
    with contextlib.closing(connection):
        connection.request("GET" if form is None else "POST", path, form, headers)
        response = connection.getresponse()
        return response, response.read().decode()


def split_and_joined_lines(demo: Demo) -> Finding:
    """send one entry in two pieces, then two entries in one piece."""
    with demo.running() as port:
        with Client(port) as ada:
            ada.send("SIGN ada: hel")
            ada.socket.settimeout(1)
            ada.lines_until("OK")  # Only a server that does not wait answers.
            ada.socket.settimeout(WAIT)
            ada.send("lo\n")
            ada.lines_until("")
            ada.signs("ada: one\nSIGN ada: two")
        book = entries(port)
    return Finding(book != ["ada: hello", "ada: one", "ada: two"], f"the book has {book}")


def stalled_log(demo: Demo) -> Finding:
    """let the log go to a full pipe that nobody reads, and sign 100 times."""
    unread, log = os.pipe()
    with open(unread, "rb"), open(log, "wb"):
        os.set_blocking(log, False)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(log, bytes(4096))
        os.set_blocking(log, True)
        with demo.running(log) as port, Client(port) as ada:
            answered = 0
            while answered < BURST and ada.signs("ada: hello"):
                answered += 1
    return Finding(answered < BURST, f"{answered} of {BURST} were answered")


def silent_client(demo: Demo) -> Finding:
    """ada connects and says nothing; then bob signs."""
    with demo.running() as port, Client(port) as ada, Client(port) as bob:
        if not bob.signs("bob: hello"):
            return Finding(True, f"bob has no answer after {WAIT} s")
        if not ada.signs("ada: at last"):
            return Finding(True, "bob is served, but ada no longer is")
    return Finding(False, "bob is served at once, and ada when she speaks")


def restart(demo: Demo) -> Finding:
    """sign, restart the server, and read the book."""
    with demo.running() as port, Client(port) as ada:
        ada.socket.settimeout(PATIENCE)
        ada.signs("ada: hello")
    with demo.running() as port:
        book = entries(port)
    return Finding(book != ["ada: hello"], f"the book has {book}")


def idle_crowd(demo: Demo) -> Finding:
    """sign beside 8 idle clients, then beside 2000."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with demo.running() as port, contextlib.ExitStack() as stack:
        idle: list[Client] = []
        for size in (8, CROWD):
            idle += [stack.enter_context(Client(port)) for _ in range(size - len(idle))]
            with Client(port) as ada:
                if not ada.signs(f"ada: {size}"):
                    return Finding(True, f"beside {size}, no answer after {WAIT} s")
        for told, client in enumerate(idle):
            if client.lines_until(f"NEW ada: {CROWD}") is None:
                return Finding(True, f"only {told} of {CROWD} are told of the entry")
    return Finding(False, f"ada is served, and all {CROWD} are told of her entry")


def http_request(demo: Demo) -> Finding:
    """ask for / over HTTP, as curl or a browser does."""
    with demo.running() as port:
        try:
            response, page = fetch(port, "/")
        except http.client.BadStatusLine as error:
            return Finding(True, f"the answer is not HTTP: {error.args[0].strip()}")
    seen = f"{response.status} {response.reason}, {response.getheader('Content-Type')}"
    return Finding(response.status != 200 or "Guestbook" not in page, seen)


def silent_for_ever(demo: Demo) -> Finding:
    """connect, say nothing, and wait to be closed."""
    with demo.running() as port, Client(port) as silent:
        silent.socket.settimeout(2 * WAIT)
        try:
            while silent.socket.recv(4096):
                pass
        except TimeoutError:
            return Finding(True, f"the connection is still open after {2 * WAIT} s")
    return Finding(False, "the server closed the connection")


def forged_name(demo: Demo) -> Finding:
    """sign as ada without a login; then log in as eve, and try again."""
    forged = Finding(True, "the book has 'ada: forged', and nobody logged in")
    form = "name=ada&text=forged"
    with demo.running() as port:
        try:
            refusal, _ = fetch(port, "/sign", form)
        except http.client.BadStatusLine:  # A stage from before HTTP.
            with Client(port) as eve:
                return forged if eve.signs("ada: forged") else Finding(False, "refused")
        if "ada: forged" in fetch(port, "/")[1]:
            return forged
        login, _ = fetch(port, "/register", "username=eve&password=not+a+secret")
        fetch(port, "/sign", form, login.getheader("Set-Cookie", "").partition(";")[0])
        page = fetch(port, "/")[1]
    if "eve: forged" not in page or "ada: forged" in page:
        return Finding(True, "eve's entry is not under her own name")
    return Finding(False, f"{refusal.status} without a login; with one, it says 'eve'")


PROBES: dict[int, Callable[[Demo], Finding]] = {
    1: split_and_joined_lines,
    2: stalled_log,
    3: silent_client,
    4: restart,
    5: idle_crowd,
    6: http_request,
    7: silent_for_ever,
    8: forged_name,
}


def run_probe(stage: int, program: Path) -> Finding:
    with tempfile.TemporaryDirectory(prefix="webserver-probe-") as folder:
        return PROBES[stage](Demo(program, Path(folder)))
