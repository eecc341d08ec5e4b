"""Level 8: graceful shutdown."""

import signal
from contextlib import suppress

from coursetools.grade.check import Failure, Level, Silence
from coursetools.grade.client import get_request
from coursetools.grade.levels.deadlines import LATEST
from coursetools.grade.program import describe_exit
from coursetools.grade.trial import Trial, step

LEVEL = Level(8, "Graceful shutdown", "shutdown", "08b-running")


def stop(trial: Trial, how: signal.Signals = signal.SIGTERM) -> None:
    assert trial.subject.program and trial.last
    trial.last.note(f"send {how.name} to the server")
    trial.expects_exit = True
    trial.subject.program.send_signal(how)


def expect_clean_exit(trial: Trial, seconds: float = 0) -> None:
    program = trial.subject.program
    assert program
    expected = "an exit with status 0"
    if not trial.patience.until(program.has_ended, seconds):
        raise Silence("the program, or a child of it, is still running", expected)
    if status := program.exit_status():
        raise Failure(f"the program {describe_exit(status)}", expected)


@LEVEL.check(
    "After `SIGTERM`, a server with no clients exits with status 0.",
    "The signal has no handler, or the handler sets a flag and nothing wakes the loop. "
    "With signalfd, block the signal before you start any thread.")
def sigterm(trial: Trial) -> None:
    trial.fetch(trial.site.add())
    stop(trial)
    expect_clean_exit(trial)


@LEVEL.check(
    "`SIGINT`, which Ctrl-C sends, does the same.",
    "Only SIGTERM is handled.")
def sigint(trial: Trial) -> None:
    trial.fetch(trial.site.add())
    stop(trial, signal.SIGINT)
    expect_clean_exit(trial)


@LEVEL.check(
    "Connections that are idle between requests are closed, and do not delay the exit.",
    "The server waits for every connection to end. Close those that are owed nothing.")
def idle_at_shutdown(trial: Trial) -> None:
    for _ in range(5):
        trial.connect().ask(get_request(trial.site.add().url))
    stop(trial)
    expect_clean_exit(trial)


@LEVEL.check(
    "A download that has begun is finished, and then the server exits.",
    "The loop ends at the signal. Let it run until no connection has output left, and "
    "close each one when its output has gone.")
def download_at_shutdown(trial: Trial) -> None:
    connection, head = trial.start_download()
    stop(trial)
    trial.patience.pause(0.2)
    trial.finish_download(connection, head)
    connection.expect_close()
    connection.close()
    expect_clean_exit(trial)


@LEVEL.check(
    "While it finishes a download, the server serves no new client.",
    "The listener stays open, so new clients can keep the server up for ever. Close it "
    "first.")
def no_new_clients(trial: Trial) -> None:
    file = trial.site.add()
    connection, head = trial.start_download()
    stop(trial)

    def refuses() -> bool:
        with suppress(Silence):
            for _ in range(3):  # One client may be closed as an idle one.
                with suppress(ConnectionError):
                    if trial.get(file.url).status == 200:
                        return False
        return True

    if not trial.patience.until(refuses):
        raise Failure("new clients are still served after SIGTERM")
    with step("the download"):
        trial.finish_download(connection, head)


@LEVEL.check(
    "A client that does not read its download delays the exit only by the timeout.",
    "Timers stop at the signal, and the wait has no deadline of its own.",
    needs=("root", "timeout"))
def stalled_at_shutdown(trial: Trial) -> None:
    trial.start_download()
    stop(trial)
    expect_clean_exit(trial, LATEST)


@LEVEL.check(
    "A signal that comes while thirty clients are being served leads to a clean exit.",
    "Something is destroyed while a thread still uses it, or a std::thread is destroyed "
    "without a join. Stop in the opposite order to starting.")
def busy_at_shutdown(trial: Trial) -> None:
    request, connections = get_request(trial.site.add().url), []
    for _ in range(30):
        connections.append(trial.connect())
        connections[-1].ask(request)
    for connection in connections:
        with suppress(ConnectionError):
            connection.send(request * 50)
    stop(trial)
    for connection in connections:
        with connection, suppress(ConnectionError):
            connection.read_until_closed()
    expect_clean_exit(trial)
