"""Level 4: many clients."""

import resource
import signal
import time
from pathlib import Path

from coursetools.grade.check import Failure, Level, NotTried
from coursetools.grade.client import get_request
from coursetools.grade.site import File, random_text
from coursetools.grade.trial import Trial, WatchedConnection, expect_file, step

LEVEL = Level(4, "Many clients", "crowds", "05-epoll")
SHORTEST_USUAL_DEADLINE = 10
CUT = 12  # Inside the file's name.

Waiting = list[tuple[WatchedConnection, File]]


def need_descriptors(count: int) -> None:
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit < count + 100:
        raise NotTried(f"it needs {count + 100} descriptors; `ulimit -Hn` is {limit}")


def begin_requests(trial: Trial, count: int) -> Waiting:
    """Opens connections that have each sent the start of a request."""
    need_descriptors(count)
    files, waiting = [trial.site.add() for _ in range(min(count, 47))], []
    for number in range(count):
        with step(f"a new client while {number} others are in the middle of a request"):
            connection, file = trial.connect(), files[number % len(files)]
            connection.send(get_request(file.url)[:CUT])
            waiting.append((connection, file))
            if number % 5 == 4:  # Its reply shows that the backlog is empty again.
                trial.fetch(file)
    return waiting


def finish_requests(waiting: Waiting) -> None:
    for number, (connection, file) in enumerate(waiting, 1):
        with step(f"client {number} of {len(waiting)}, when it finished its request"):
            expect_file(connection.ask(get_request(file.url)[CUT:]), file)


@LEVEL.check(
    "A client that connects and sends nothing does not delay the next.",
    "The only thread is blocked in read on the silent client.", "03-threadpool")
def silent_client(trial: Trial) -> None:
    silent, file = trial.connect(), trial.site.add()
    trial.expect_service("while another is connected and silent")
    with step("the silent client, when it asks at last"):
        expect_file(silent.ask(get_request(file.url)), file)


@LEVEL.check(
    "A client that stops in the middle of a request does not delay the next.",
    "After epoll reports a socket, the code reads until the request is whole. Make the "
    "socket non-blocking, and go back to the loop on EAGAIN.")
def stopped_request(trial: Trial) -> None:
    waiting = begin_requests(trial, 1)
    waiting[0][0].pause(0.05)
    trial.expect_service("while another has sent half a request")
    finish_requests(waiting)


@LEVEL.check(
    "Forty clients whose requests arrive in alternating pieces each get their own file.",
    "The connections share a buffer or a parser. Each needs its own.", "05c-connection")
def interleaved(trial: Trial) -> None:
    finish_requests(begin_requests(trial, 40))


@LEVEL.check(
    "Fifty clients that all ask at once, twenty times over, get the right bytes.",
    "Two threads use one buffer or one connection, or an event is lost: with EPOLLET "
    "you must read until EAGAIN, and with EPOLLONESHOT you must arm the socket again.",
    "05d-threads")
def busy_clients(trial: Trial) -> None:
    waiting = begin_requests(trial, 50)
    finish_requests(waiting)
    files = [trial.site.add(random_text(100 + 400 * number)) for number in range(50)]
    for turn in range(20):
        files.append(files.pop(0))
        with step(f"request {turn + 2} on one of 50 connections"):
            for (connection, _), file in zip(waiting, files):
                connection.send(get_request(file.url))
            for (connection, _), file in zip(waiting, files):
                expect_file(connection.read_reply(), file)


@LEVEL.check(
    "A thousand clients that connect before the server can accept one are all served.",
    "The backlog given to listen is small: use listen(fd, SOMAXCONN). Or the listener "
    "has EPOLLET, and accept is not repeated until EAGAIN.", "05b-loop")
def burst(trial: Trial) -> None:
    count = min(1000, int(Path("/proc/sys/net/core/somaxconn").read_text()))
    need_descriptors(count)
    file, connections = trial.site.add(), []
    trial.server.signal_all(signal.SIGSTOP)
    try:
        for number in range(1, count + 1):
            with step(f"client {number}, while the grader has paused the server"):
                connections.append(trial.connect(seconds=0.8))
                connections[-1].send(get_request(file.url))
    finally:
        trial.server.signal_all(signal.SIGCONT)
    for number, connection in enumerate(connections, 1):
        with step(f"client {number} of {count}"):
            expect_file(connection.read_reply(), file)


@LEVEL.check(
    "Three thousand clients are connected at once, and all are served.",
    "Each client occupies a thread of a pool, or a table has a fixed size. select "
    "cannot watch a descriptor above 1023.")
def thousands(trial: Trial) -> None:
    start = time.monotonic()
    waiting = begin_requests(trial, 3000)
    try:
        finish_requests(waiting)
    except Failure as failure:
        closed = "the server closed" in failure.came or "status 408" in failure.came
        if closed and time.monotonic() - start > SHORTEST_USUAL_DEADLINE:
            raise NotTried("the machine is so busy that the first clients may have "
                           "reached the server's deadline for a head") from None
        raise


@LEVEL.check(
    "Four hundred waiting clients add fewer than 200 threads or processes.",
    "Each connection has a thread. Let one thread wait for many sockets, with epoll.")
def few_threads(trial: Trial) -> None:
    before = len(trial.server.threads())
    begin_requests(trial, 400)
    during = len(trial.server.threads())
    if during - before >= 200:
        raise Failure(f"{before} threads before, and {during} with 400 waiting clients")
