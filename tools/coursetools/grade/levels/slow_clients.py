"""Level 5: slow and rude clients."""

import os
from contextlib import suppress

from coursetools.grade.check import Failure, Level, Silence
from coursetools.grade.client import get_request
from coursetools.grade.levels.framing import send_until_refused
from coursetools.grade.site import random_text
from coursetools.grade.trial import Trial, expect_file, step

LEVEL = Level(5, "Slow and rude clients", "slow-clients", "05c-connection")
MB = 1 << 20
MAX_GROWTH = 64 * MB


def expect_bounded(trial: Trial, before: int) -> int:
    """Returns how much the server's memory has grown."""
    growth = trial.server.memory() - before
    if growth >= MAX_GROWTH:
        raise trial.memory_failure(f"the server's memory grew by {growth // MB} MB",
                                   f"less than {MAX_GROWTH // MB} MB of growth")
    return growth


@LEVEL.check(
    "A client that stops reading for a while still gets every byte of a large file.",
    "write took only a part, or failed with EAGAIN, and the rest was dropped or sent "
    "from the wrong offset. Keep the rest, and go on at EPOLLOUT.")
def partial_writes(trial: Trial) -> None:
    connection, head = trial.start_download()
    trial.patience.pause(0.2)
    trial.finish_download(connection, head)


@LEVEL.check(
    "A small reply waits behind a large one that the client has not yet read.",
    "The second reply is written while the first is unfinished, or the second request "
    "is forgotten. Look at the input again when the output has gone.")
def order_when_full(trial: Trial) -> None:
    big, small = trial.site.big(), trial.site.add()
    connection = trial.connect(small_window=True)
    connection.send(get_request(big.url) + get_request(small.url))
    connection.pause(0.2)
    expect_file(connection.read_reply(), big)
    with step("the second request"):
        expect_file(connection.read_reply(), small)


@LEVEL.check(
    "Forty clients that do not read their downloads do not delay another.",
    "A thread blocks in write, or repeats it until it succeeds. On EAGAIN, go back to "
    "the loop.")
def stalled_readers(trial: Trial) -> None:
    for number in range(40):
        with step(f"a new client while {number} others do not read"):
            trial.start_download()
    trial.expect_service("while 40 others do not read")


@LEVEL.check(
    "Twelve unread downloads of a 24 MB file add less than 64 MB of memory.",
    "The whole file is copied into each connection's buffer. Keep the descriptor and an "
    "offset, and use sendfile, or read one piece at a time.", "06c-files")
def download_memory(trial: Trial) -> None:
    before = trial.server.memory()
    for _ in range(12):
        trial.start_download()
    trial.patience.pause(0.1)
    expect_bounded(trial, before)


@LEVEL.check(
    "When a client sends requests and never reads, the server stops reading from it, or "
    "closes. Its memory grows by less than 64 MB.",
    "There is no backpressure. While a connection has much unsent output, neither parse "
    "nor read its input.")
def never_reads(trial: Trial) -> int:
    """Returns the growth in bytes."""
    file = trial.site.add(random_text(16_000))
    batch = get_request(file.url, "X-Padding: " + "p" * 900) * 250
    before, connection = trial.server.memory(), trial.connect(small_window=True)
    with suppress(Silence, ConnectionError):
        for _ in range(400):
            connection.send(batch, seconds=0.3)
            if trial.server.memory() - before >= MAX_GROWTH:
                expect_bounded(trial, before)
        raise Failure("the server took 100,000 requests, though no reply was read")
    trial.expect_service("while another never reads")
    return expect_bounded(trial, before)


@LEVEL.check(
    "A request with a body of 1 GB is refused, or its body is dropped as it arrives. "
    "Memory grows by less than 64 MB.",
    "A body is collected whatever its length. Answer 413 above a limit, and close.",
    "06b-framing")
def huge_body(trial: Trial) -> None:
    before, connection = trial.server.memory(), trial.connect()
    connection.send(get_request(trial.site.add().url, f"Content-Length: {10 ** 9}",
                                method="POST"))
    send_until_refused(connection, bytes(MB), 100)
    trial.expect_service("while another sends a huge body")
    expect_bounded(trial, before)


@LEVEL.check(
    "A client that sends a request and then calls `shutdown(SHUT_WR)` gets the whole "
    "reply, and then the server closes.",
    "The connection is closed when read returns 0, or at EPOLLRDHUP. That means only "
    "that the client has finished sending. Send what is owed first.")
def half_close(trial: Trial) -> None:
    for file in (trial.site.add(), trial.site.big()):
        with trial.connect(small_window=True) as connection:
            connection.send(get_request(file.url))
            connection.half_close()
            connection.pause(0.05)
            expect_file(connection.read_reply(), file)
            if connection.read_until_closed():
                raise Failure("more bytes after the reply", "the end of the connection")


@LEVEL.check(
    "A client that asks for a large file and closes at once does no harm.",
    "A write to a closed connection raises SIGPIPE, which ends the process. Ignore that "
    "signal: sendfile has no MSG_NOSIGNAL.", "01-buffer")
def early_close(trial: Trial) -> None:
    request = get_request(trial.site.big().url)
    for _ in range(10):
        with trial.connect() as connection:
            connection.send(request)
        trial.expect_service("after one that left without its reply")
    trial.patience.pause(0.1)
    trial.expect_service("after ten that left without their replies")


@LEVEL.check(
    "A reset in the middle of a download does no harm, and the next client gets none of "
    "its bytes.",
    "ECONNRESET is taken for a fatal error, or the connection is used after it was "
    "freed, or its output is still there when the descriptor's number is used again.")
def reset_in_download(trial: Trial) -> None:
    for _ in range(10):
        trial.start_download()[0].reset()
        trial.expect_service("after a reset in the middle of a download")
    trial.patience.pause(0.1)
    trial.expect_service("after ten resets")


@LEVEL.check(
    "A reset in the middle of a request does no harm.",
    "A read that returns -1 is not handled, or the half request is still there when the "
    "descriptor's number is used again.")
def reset_in_request(trial: Trial) -> None:
    for _ in range(10):
        connection = trial.connect()
        connection.send(get_request(trial.site.missing())[:20])
        connection.pause(0.01)
        connection.reset()
        trial.expect_service("after a reset in the middle of a request")


@LEVEL.check(
    "When a file shrinks during its download, that connection ends, and the server goes "
    "on.",
    "sendfile or read returns 0 before the promised length, and the code tries again "
    "for ever. Reading a mapping past the end of its file raises SIGBUS.", "06c-files")
def shrinking_file(trial: Trial) -> bool:
    """Returns whether the reply was cut short. A server with a copy may finish it."""
    file = trial.site.add(trial.site.big().content, "{}.bin")
    connection, head = trial.start_download(file)
    connection.note("truncate the file, and read on")
    os.truncate(file.path, 0)
    cut_short = True
    with suppress(ConnectionError):
        cut_short = len(connection.read_body(head)) < len(file.content)
    trial.expect_service("after a file shrank")
    return cut_short
