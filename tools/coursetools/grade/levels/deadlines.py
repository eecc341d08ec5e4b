"""Level 6: deadlines. Here {timeout} is one second."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import wraps

from coursetools.grade.check import SHORT_TIMEOUT, Failure, Level, NotTried, Silence
from coursetools.grade.client import get_request
from coursetools.grade.trial import Trial, WatchedConnection, expect_file, step

LEVEL = Level(6, "Deadlines", "deadlines", "07-timer", needs=("root", "timeout"),
              together=True)
LATEST = 4 * SHORT_TIMEOUT  # A server may look at its timers only now and then.
STILL_OPEN = f"the connection was still open after {LATEST} s"
CLOSED = f"a close, since the timeout is {SHORT_TIMEOUT} s"


def expect_timeout(connection: WatchedConnection,
                   meanwhile: Callable[[], object] = lambda: None) -> bytes:
    """Returns what the server sent before it closed, such as a 408."""
    def has_closed(seconds: float) -> bool:
        try:
            if connection.has_input(seconds):
                return not connection.input.read1()
            meanwhile()
            return False
        except ConnectionError:
            return True

    connection.note("wait for the server to close")
    if not connection.trial.patience.wait(has_closed, LATEST):
        raise Failure(STILL_OPEN, CLOSED)
    return connection.received


class Pace:
    """Notices when a busy machine has made the grader itself an idle client."""

    def __init__(self) -> None:
        self.last, self.longest = time.monotonic(), 0.0

    def sleep(self, seconds: float) -> None:
        now = time.monotonic()
        self.last, self.longest = now, max(self.longest, now - self.last)
        time.sleep(seconds)


def paced(function: Callable[[Trial, Pace], None]) -> Callable[[Trial], None]:
    """A failure counts only if the grader was never silent for most of a timeout."""
    @wraps(function)
    def attempt(trial: Trial) -> None:
        for _ in range(5):
            pace = Pace()
            try:
                return function(trial, pace)
            except (Failure, ConnectionError) as error:
                pace.sleep(0)
                if pace.longest < 0.8 * SHORT_TIMEOUT or isinstance(error, Silence):
                    raise
        raise NotTried("the machine is too busy for the grader to keep its own pace")
    return attempt


@LEVEL.check(
    "A connection that never sends anything is closed after the timeout.",
    "The timer starts at the first byte and not at accept, or epoll_wait has no timeout, "
    "so nothing wakes the loop.")
def idle_from_the_start(trial: Trial) -> None:
    expect_timeout(trial.connect())


@LEVEL.check(
    "A connection that is silent after a reply is closed after the timeout.",
    "The timer is cancelled by a request, and is not set again after the reply.")
def idle_after_a_reply(trial: Trial) -> None:
    connection = trial.connect()
    connection.ask(get_request(trial.site.add().url))
    expect_timeout(connection)


@LEVEL.check(
    "A connection that is silent for half of the timeout is still served.",
    "Seconds are taken for milliseconds, or the clock is rounded to whole seconds.")
@paced
def not_too_early(trial: Trial, pace: Pace) -> None:
    file, connection = trial.site.add(), trial.connect()
    connection.pause(SHORT_TIMEOUT / 2)
    expect_file(connection.ask(get_request(file.url)), file)


@LEVEL.check(
    "A connection that keeps sending requests stays open for longer than the timeout.",
    "Activity does not move the deadline. Or the timer of a closed connection was not "
    "cancelled, and closes the new one that has its descriptor's number.")
@paced
def active_stays(trial: Trial, pace: Pace) -> None:
    file = trial.site.add()
    trial.fetch(file)  # Leaves a descriptor's number free for the next connection.
    pace.sleep(0.05)
    connection = trial.connect()
    for number in range(12):
        with step(f"request {number + 1}, with {SHORT_TIMEOUT / 5} s between requests"):
            expect_file(connection.ask(get_request(file.url)), file)
        pace.sleep(SHORT_TIMEOUT / 5)


@LEVEL.check(
    "A head must be whole within the timeout, however steadily its bytes arrive.",
    "Every byte moves the deadline. Give the head a deadline that starts at its first "
    "byte and never moves.")
def dripped_head(trial: Trial) -> bytes:
    connection = trial.connect()
    connection.send(get_request(trial.site.add().url)[:-2] + b"X-Slow: ")
    return expect_timeout(connection, meanwhile=lambda: connection.send(b"a"))


@LEVEL.check(
    "A connection that stops in the middle of a body is closed after the timeout.",
    "No timer runs between the end of the head and the end of the body.")
def stopped_body(trial: Trial) -> None:
    connection = trial.connect()
    head = get_request(trial.site.add().url, "Content-Length: 100", method="POST")
    connection.send(head + b"only this")
    expect_timeout(connection)


@LEVEL.check(
    "A download that takes longer than the timeout is not cut off while the client "
    "reads.",
    "Only reading moves the deadline. A write that makes progress is activity too.")
@paced
def steady_download(trial: Trial, pace: Pace) -> None:
    size = len(trial.site.big().content)
    pace.last = time.monotonic()
    connection, head = trial.start_download()
    connection.note("read 8 MB each second")
    if "Content-Length" not in head.headers:
        raise NotTried("the reply has no Content-Length to pace the reading by")
    pieces = []
    for _ in range(24):
        pieces.append(connection.input.read(size // 24))
        pace.sleep(SHORT_TIMEOUT / 8 if pieces[-1] else 0)
    head.body = b"".join(pieces)
    expect_file(head, trial.site.big())


@LEVEL.check(
    "A client that stops reading its download is closed after the timeout.",
    "No timer runs while a connection has output to send.")
def stalled_download(trial: Trial) -> None:
    connection, head = trial.start_download()
    trial.patience.pause(LATEST)
    # The close waits behind the bytes that we have not read.
    with suppress(ConnectionError):
        trial.finish_download(connection, head)
        raise Failure(STILL_OPEN, CLOSED)


@LEVEL.check(
    "A hundred idle connections are all closed, while other clients keep the loop busy.",
    "Timers are looked at only when epoll_wait returns no event, or only one expires in "
    "each turn, or the heap loses its order when an entry is removed.")
def many_deadlines(trial: Trial) -> None:
    file, idle = trial.site.add(), []
    for _ in range(150):
        idle.append(trial.connect())
        idle[-1].ask(get_request(file.url))
    for connection in idle[::3]:
        connection.close()
    del idle[::3]

    def all_closed() -> bool:
        trial.fetch(file)
        return all(connection.has_input() for connection in idle)

    if not trial.patience.until(all_closed, LATEST):
        left = [connection for connection in idle if not connection.has_input()]
        trial.last = (left or idle)[0]
        raise Failure(f"{len(left)} of 100 were still open after {LATEST} s", CLOSED)
