"""Level 1. Up to level 3 there is one client at a time, so a blocking server passes."""

import os
from contextlib import suppress

from coursetools.grade.check import Level
from coursetools.grade.client import Reply, get_request
from coursetools.grade.trial import Trial, expect_status, step

LEVEL = Level(1, "One reply", "reply", "00-setup")


def ask_and_expect_no_more(trial: Trial, url: str) -> Reply:
    with trial.connect() as connection:
        reply = connection.ask(get_request(url))
        with suppress(OSError):  # The server may have closed already.
            connection.half_close()
        connection.expect_close()
    return reply


@LEVEL.check(
    "The program accepts a TCP connection on 127.0.0.1, at the port that it is given.",
    "The program does not call socket, bind and listen, or it binds another port or "
    "address. A port in a sockaddr_in needs htons.", needs=())
def listens(trial: Trial) -> None:
    trial.connect().close()


@LEVEL.check(
    "A request gets a reply that starts with a status line, such as `HTTP/1.1 200 OK`.",
    "Each line of the head must end in \\r\\n, and an empty line must end the head. Do "
    "not read until the client closes: it is waiting for you.", "06-http", needs=())
def status_line(trial: Trial) -> None:
    with trial.connect() as connection:
        connection.send(get_request(trial.site.add().url))
        connection.read_head()


@LEVEL.check(
    "A reply ends where its `Content-Length` says, and no byte follows it.",
    "Content-Length is not the number of bytes in the body. sizeof a string literal "
    "counts its final zero byte.", "06-http", needs=())
def reply_length(trial: Trial) -> None:
    ask_and_expect_no_more(trial, trial.site.add().url)


@LEVEL.check(
    "`GET /NAME` gets status 200 and the bytes of the file `NAME` in the root.",
    "The path in the request line is not joined to the root, or the file is not read "
    "when it is asked for. The grader writes files while your server runs.", "06-http")
def text_file(trial: Trial) -> None:
    trial.fetch(trial.site.add())


@LEVEL.check(
    "A file may hold any bytes, including zero bytes.",
    "The body is handled as a C string, which ends at its first zero byte. Keep a "
    "pointer and a length.", "01-buffer")
def binary_file(trial: Trial) -> None:
    trial.fetch(trial.site.add(b"\1\0\r\n\r\n" + os.urandom(3000), "{}.bin"))


@LEVEL.check(
    "A path that names no file gets status 404.",
    "The result of open is not checked, or no reply is sent when it fails.",
    "06-http", needs=())
def not_found(trial: Trial) -> None:
    expect_status(ask_and_expect_no_more(trial, trial.site.missing()), 404)


@LEVEL.check(
    "Twenty clients, one after another, each get the file that they ask for.",
    "accept is not in a loop, or a buffer keeps bytes from the client before.")
def next_client(trial: Trial) -> None:
    for number in range(1, 21):
        with step(f"client {number}"):
            trial.fetch(trial.site.add())


@LEVEL.check(
    "A client that connects and leaves without sending does no harm.",
    "read returns 0 when the client has closed. Close that socket, and accept the next.")
def empty_visit(trial: Trial) -> None:
    trial.connect().close()
    trial.expect_service("after one that sent nothing")


@LEVEL.check(
    "After it is killed, the program can start again at once on the same port.",
    "The old connections still hold the port, in TIME_WAIT. Set SO_REUSEADDR before "
    "bind.", "01-buffer", needs=())
def same_port_again(trial: Trial) -> None:
    with trial.connect() as connection:
        connection.ask(get_request(trial.site.add().url))
        connection.note("kill the server, and start it again")
        trial.subject.stop()
    with step("the second start"):
        trial.subject.restart()
