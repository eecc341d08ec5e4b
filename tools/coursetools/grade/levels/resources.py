"""Level 7: running out."""

import subprocess
import time
from collections.abc import Callable
from contextlib import suppress

from coursetools.grade import proc
from coursetools.grade.check import Failure, Level, NotTried, Silence
from coursetools.grade.client import get_request
from coursetools.grade.site import random_text
from coursetools.grade.trial import Trial, WatchedConnection, expect_file

LEVEL = Level(7, "Running out", "resources", "05c-connection")


def lasting_growth(trial: Trial, measure: Callable[[], int], work: Callable[[], None],
                   allowed: int, rounds: int) -> int:
    """A cache or a pool stops growing; a leak does not. Returns the mean growth in a
    round of work, or 0 as soon as one round adds no more than `allowed`."""
    work()
    sizes = [measure()]
    for _ in range(rounds):
        work()
        if trial.patience.until(lambda: measure() - sizes[-1] <= allowed, 0.08):
            return 0
        sizes.append(measure())
    return (sizes[-1] - sizes[0]) // rounds


def expect_no_descriptor_leak(trial: Trial, visit: Callable[[], None]) -> None:
    def mapped() -> int:
        return sum(str(trial.site.folder) in line for line in trial.server.mappings())

    def count() -> int:
        return len(trial.server.descriptors()) + mapped()

    def work() -> None:
        for _ in range(10):
            visit()
        trial.patience.pause(0.04)  # Lets the server see the last client leave.

    if growth := lasting_growth(trial, count, work, allowed=3, rounds=5):
        names = trial.server.descriptors()
        sockets = sum(name.startswith("socket:") for name in names)
        files = sum(name.startswith(str(trial.site.folder)) for name in names)
        raise Failure(f"every ten visits left {growth} more; the server now holds "
                      f"{sockets} sockets, {files} open files and {mapped()} mappings",
                      "a count of descriptors and mappings that stops growing")


@LEVEL.check(
    "Requests that succeed leave no descriptor or mapping behind.",
    "A file or a socket is not closed, or a mapping is not removed. Give each to an "
    "object whose destructor does it.", "01-buffer")
def descriptors_after_success(trial: Trial) -> None:
    files = [trial.site.add(), trial.site.add(random_text(300_000))]

    def visit() -> None:
        for file in files:
            trial.fetch(file)

    expect_no_descriptor_leak(trial, visit)


@LEVEL.check(
    "Requests that are refused, or that need no body, leave no descriptor behind.",
    "An early return skips a close: for a folder, HEAD, a range past the end, or a bad "
    "request.", "01-buffer")
def descriptors_after_errors(trial: Trial) -> None:
    url = trial.site.add(name="{}/a.txt").url
    requests = [get_request(url.removesuffix("/a.txt")), get_request(url, method="HEAD"),
                get_request(url, "Range: bytes=9999-"), get_request(trial.site.missing()),
                get_request(url, "Content-Length: x")]

    def visit() -> None:
        for request in requests:
            with trial.connect() as connection, suppress(ConnectionError):
                connection.send(request)
                connection.read_head()

    expect_no_descriptor_leak(trial, visit)


@LEVEL.check(
    "Downloads that the client abandons leave no descriptor or mapping behind.",
    "The file is closed only when its last byte has been sent.")
def descriptors_after_aborts(trial: Trial) -> None:
    def visit() -> None:
        trial.start_download()[0].close()
        trial.start_download()[0].reset()

    expect_no_descriptor_leak(trial, visit)


def expect_no_memory_leak(trial: Trial, work: Callable[[], None], count: int,
                          unit: str) -> None:
    if growth := lasting_growth(trial, trial.server.memory, work, 16 * 1024, rounds=8):
        raise trial.memory_failure(
            f"memory grew in each of 8 rounds, by about {growth // count} bytes for each "
            f"{unit}", "memory that stops growing")


@LEVEL.check(
    "Memory stops growing while connections come and go.",
    "A connection's object, its entry in a table or its timer is never freed. Two "
    "shared_ptrs that point at each other never free anything.")
def memory_per_connection(trial: Trial) -> None:
    file = trial.site.add()

    def work() -> None:
        for _ in range(300):
            trial.fetch(file)

    expect_no_memory_leak(trial, work, 300, "connection")


@LEVEL.check(
    "Memory stops growing while one connection carries thousands of requests.",
    "A buffer keeps the bytes that were consumed, or each request adds a timer or an "
    "entry that stays until the connection closes.", "01-buffer")
def memory_per_request(trial: Trial) -> None:
    file, connection = trial.site.add(), trial.connect()

    def work() -> None:
        nonlocal connection
        for _ in range(500):
            request = get_request(file.url, f"X-Padding: {random_text(300).decode()}")
            if expect_file(connection.ask(request), file).is_last:
                connection.close()
                connection = trial.connect()

    expect_no_memory_leak(trial, work, 500, "request")


def expect_rest(trial: Trial) -> None:
    """On a busy machine a spinning server gets little CPU time, but it never sleeps."""
    def rests() -> bool:
        before, busy = trial.server.cpu_seconds(), 0
        for _ in range(6):
            time.sleep(0.05)
            busy += trial.server.is_busy()
        return busy <= 2 and trial.server.cpu_seconds() - before < 0.06

    start = trial.server.cpu_seconds()
    for _ in range(200):
        if rests():
            return
        if (used := trial.server.cpu_seconds() - start) > 0.5:
            raise Failure(f"the server used {used:.1f} s of CPU time, and did not sleep",
                          "a server that sleeps while it has nothing to do")
    raise NotTried("the machine is too busy to see whether the server sleeps")


@LEVEL.check(
    "With no client, the server uses almost no CPU time.",
    "epoll_wait is given a timeout of 0, or a closed client's socket is still watched, "
    "or a worker polls its queue.", "05b-loop")
def rests_alone(trial: Trial) -> None:
    trial.fetch(trial.site.add())
    expect_rest(trial)


@LEVEL.check(
    "With clients that are connected and silent, the server uses almost no CPU time.",
    "EPOLLOUT is watched while there is nothing to send. A socket is nearly always "
    "writable.")
def rests_with_idle_clients(trial: Trial) -> None:
    for _ in range(3):
        trial.connect().ask(get_request(trial.site.add().url))
    expect_rest(trial)


@LEVEL.check(
    "With a client that has half-closed and does not read, the server uses almost no "
    "CPU time.",
    "A write is repeated on EAGAIN, or EPOLLIN is still watched after read returned 0. "
    "The end of the input is reported for ever.")
def rests_with_stalled_client(trial: Trial) -> None:
    trial.start_download()[0].half_close()
    expect_rest(trial)


def open_count(pid: int) -> int:
    return len(proc.entries(f"/proc/{pid}/fd"))


def use_up_descriptors(trial: Trial) -> tuple[list[WatchedConnection], int]:
    """Lowers the server's limit, and connects more clients than then fit. Returns them,
    and how many descriptors the server has left."""
    file = trial.site.add()
    trial.fetch(file)
    limits = {pid: open_count(pid) + 10 for pid in trial.server.pids()}
    for pid, limit in limits.items():
        # Not resource.prlimit(), which some builds of Python lack, such as conda's 3.10.
        done = subprocess.run(["prlimit", f"--pid={pid}", f"--nofile={limit}"],
                              capture_output=True)
        if done.returncode != 0 and pid in trial.server.pids():
            raise NotTried("the grader may not lower this program's limit")

    def left() -> int:
        return min(limit - open_count(pid) for pid, limit in limits.items())

    connections = []
    for _ in range(60):
        try:
            connections.append(trial.connect(seconds=0.1))
            connections[-1].send(get_request(file.url)[:10])
        except ConnectionError:
            pass  # The server may turn clients away.
        except Silence:  # The backlog is full.
            if left() <= 0:
                break
    assert trial.last
    trial.last.note("up to 60 such clients, when the server has 10 descriptors left")
    trial.patience.until(lambda: left() <= 0, 0.3)
    return connections, left()


@LEVEL.check(
    "When `accept` fails with `EMFILE`, the server neither exits nor spins.",
    "The client stays in the backlog, so epoll reports the listener again at once. Stop "
    "watching the listener for a while, or keep a spare descriptor.", "05b-loop")
def rests_without_descriptors(trial: Trial) -> int:
    _, left = use_up_descriptors(trial)
    expect_rest(trial)
    return left


@LEVEL.check(
    "When descriptors are free again, new clients are served.",
    "The listener is never watched again after EMFILE.", "05b-loop")
def recovers_descriptors(trial: Trial) -> int:
    connections, left = use_up_descriptors(trial)
    for connection in connections:
        connection.close()
    file = trial.site.add()
    # The first attempts may still meet the clients that have left, in the backlog.
    trial.patience.seconds += 1
    for _ in range(10):
        with suppress(ConnectionError):
            if trial.get(file.url).status == 200:
                break
        trial.patience.pause(0.2)
    trial.expect_service("after the others have left")
    return left
