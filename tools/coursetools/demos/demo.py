"""./course demo N: plays a client against a stage's demo, and prints both sides."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from coursetools.demos.demo_clients import HttpClient, LineClient, show
from coursetools.demos.demo_server import running_demo
from coursetools.project import CourseError, NewParser, build_demo, stage_number

# Starts the demo, always on the same data folder, and yields its port.
Start = Callable[[], AbstractContextManager[int]]

PAUSE = 0.1  # Seconds: enough for the server to read a piece, or to write its log.


def say(text: str) -> None:
    print(f"\n# {text}", flush=True)


def sign_and_list(start: Start) -> None:
    with start() as port, LineClient("ada", port) as ada:
        say("Sign the book, then read it.")
        ada.sign("hello")
        ada.expect_entry("ada: hello")


def split_and_joined_lines(start: Start) -> None:
    with start() as port, LineClient("ada", port) as ada:
        say("One line in two pieces gets one reply.")
        ada.send("SIGN ada: hel")
        time.sleep(PAUSE)
        ada.send("lo\n")
        ada.read_until("OK")
        say("Two lines in one piece get two.")
        ada.send("SIGN ada: one\nSIGN ada: two\n")
        ada.read_until("OK")
        ada.read_until("OK")
        ada.expect_entry("ada: hello")


def late_log(start: Start) -> None:
    with start() as port, LineClient("ada", port) as ada:
        say("The replies do not wait for the log, which another thread writes.")
        for text in ("one", "two", "three"):
            ada.sign(text)
        ada.expect_entry("ada: three")
        time.sleep(PAUSE)


def silent_client(start: Start) -> None:
    with start() as port, LineClient("ada", port) as ada, LineClient("bob", port) as bob:
        say("ada connected first and says nothing. Another worker serves bob.")
        bob.sign("no need to wait")
        ada.expect_entry("bob: no need to wait")


def restart(start: Start) -> None:
    sign_and_list(start)
    say("Stop the server and start it again. The entry is still there.")
    with start() as port, LineClient("bob", port) as bob:
        bob.expect_entry("ada: hello")


def idle_crowd(start: Start) -> None:
    with start() as port, ExitStack() as clients:
        say("200 clients connect and stay idle. They use up no worker.")
        for _ in range(200):
            clients.enter_context(LineClient("idle", port))
        ada = clients.enter_context(LineClient("ada", port))
        bob = clients.enter_context(LineClient("bob", port))
        bob.send("LIST\n")
        bob.read_until("END")
        say("ada signs, and bob is told without asking.")
        ada.sign("hello, all")
        bob.read_until("NEW ada: hello, all")


def http_form(start: Start) -> None:
    with start() as port, HttpClient("ada", port) as ada:
        say("Send a form, then fetch the page, as a browser would.")
        ada.post("/sign", 303, name="ada", text="hello over HTTP")
        ada.expect_entry("hello over HTTP")


def silent_client_closed(start: Start) -> None:
    with start() as port, LineClient("bob", port) as bob:
        say("bob connects and says nothing. ada is served meanwhile.")
        connected = time.monotonic()
        with HttpClient("ada", port) as ada:
            ada.post("/sign", 303, name="ada", text="just in time")
        say("bob has 2 s to send a header.")
        try:
            bob.lines.read()
        except TimeoutError:
            raise CourseError("the demo did not close a silent client") from None
        show("bob", "<", f"(closed after {time.monotonic() - connected:.1f} s)")


def login(start: Start) -> None:
    with start() as port, HttpClient("ada", port) as ada:
        say("Without a login, signing is refused.")
        ada.post("/sign", 403, text="it is me")
        say("Register, and the cookie says who signs.")
        ada.post("/register", 303, username="ada", password="analytical engine")
        ada.post("/sign", 303, text="it really is me")
        ada.expect_entry("it really is me")


PLAYS = {
    0: sign_and_list,
    1: split_and_joined_lines,
    2: late_log,
    3: silent_client,
    4: restart,
    5: idle_crowd,
    6: http_form,
    7: silent_client_closed,
    8: login,
}


def run(arguments: argparse.Namespace) -> int:
    program = build_demo(arguments.stage)
    if arguments.serve is not None:
        os.execv(program, [program, *arguments.serve])
    with tempfile.TemporaryDirectory(prefix="webserver-demo-") as folder:
        PLAYS[arguments.stage](lambda: running_demo(program, Path(folder)))
    return 0


def add_parser(new_parser: NewParser) -> None:
    parser = new_parser("demo", help="play a client against a stage's demo")
    parser.add_argument("stage", type=stage_number, help="3, 03 or stage03_threadpool")
    parser.add_argument(
        "--serve",
        nargs=argparse.REMAINDER,
        help="keep the demo up; what follows, such as --port 9000, goes to the demo",
    )
    parser.set_defaults(run=run)
