"""Clients that print what they send (>) and what comes back (<)."""

import http.client
import socket
from urllib.parse import urlencode

from coursetools.demos.demo_server import PATIENCE
from coursetools.project import CourseError


def show(who: str, direction: str, text: str) -> None:
    print(f"{who:>6} {direction} {text}", flush=True)


class LineClient:
    """Speaks the guestbook's line protocol."""

    def __init__(self, name: str, port: int) -> None:
        self.name = name
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.lines = self.socket.makefile(encoding="utf-8")

    def __enter__(self) -> "LineClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.lines.close()
        self.socket.close()

    def send(self, text: str) -> None:
        show(self.name, ">", text.replace("\n", "\\n"))
        self.socket.sendall(text.encode())

    def read_until(self, wanted: str) -> list[str]:
        """Returns the lines that came before `wanted`."""
        before: list[str] = []
        for line in self.lines:
            line = line.rstrip("\n")
            show(self.name, "<", line)
            if line == wanted:
                return before
            if line.startswith("ERROR"):
                break
            before.append(line)
        raise CourseError(f"the demo did not answer '{wanted}'")

    def sign(self, text: str) -> None:
        self.send(f"SIGN {self.name}: {text}\n")
        self.read_until("OK")

    def expect_entry(self, entry: str) -> None:
        self.send("LIST\n")
        if entry not in self.read_until("END"):
            raise CourseError(f"the guestbook lacks '{entry}'")


class HttpClient:
    """Sends forms and keeps its cookie, as a browser does."""

    def __init__(self, name: str, port: int) -> None:
        self.name = name
        self.connection = http.client.HTTPConnection("127.0.0.1", port, PATIENCE)
        self.headers: dict[str, str] = {}

    def __enter__(self) -> "HttpClient":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def post(self, path: str, status: int, **fields: str) -> None:
        form = urlencode(fields)
        show(self.name, ">", f"POST {path}  {form}")
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        self.connection.request("POST", path, form, self.headers | kind)
        self._read(status)

    def expect_entry(self, text: str) -> None:
        show(self.name, ">", "GET /")
        self.connection.request("GET", "/", headers=self.headers)
        page = self._read(200)
        for line in page.splitlines():
            show(self.name, "<", line)
        if text not in page:
            raise CourseError(f"the guestbook lacks '{text}'")

    def _read(self, status: int) -> str:
        response = self.connection.getresponse()
        show(self.name, "<", f"{response.status} {response.reason}")
        if cookie := response.getheader("Set-Cookie"):
            show(self.name, "<", f"Set-Cookie: {cookie}")
            self.headers["Cookie"] = cookie.partition(";")[0]
        if response.status != status:
            raise CourseError(f"the demo answered {response.status}, not {status}")
        return response.read().decode()
