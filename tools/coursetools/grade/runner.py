"""Runs the checks of a level, and turns each ending into a result."""

import signal
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from coursetools.grade.check import Check, Failure, Level, NotTried, Silence
from coursetools.grade.client import BadReply
from coursetools.grade.patience import PATIENCE, Patience
from coursetools.grade.program import describe_exit
from coursetools.grade.subject import StartFailure, Subject
from coursetools.grade.trial import Trial, describe

LEAST_PATIENCE = 0.3
FAILED_SECONDS = 5  # When failed checks have waited this long, their level ends.
CRASH = "To find the line of a crash, build with -fsanitize=address,undefined."
NO_KEEP_ALIVE = ("The earlier reply says `Connection: close`, or is HTTP/1.0. Reply with "
                 "HTTP/1.1 and without that field, and read the next request from the "
                 "same socket.")
UNHANDLED = {
    -signal.SIGPIPE: "A write to a closed connection raises SIGPIPE. Call "
                     "signal(SIGPIPE, SIG_IGN) when the program starts.",
    -signal.SIGTERM: "SIGTERM has no handler, or one thread does not block it.",
    -signal.SIGINT: "SIGINT has no handler, or one thread does not block it.",
}
NO_START = ("The program must keep running, and listen on the port that it is given. Run "
            "the command yourself, and read what it prints.")


@dataclass
class Result:
    check: Check
    status: Literal["pass", "fail", "not tried"]
    reason: str = ""  # Why it was not tried.
    command: list[str] = field(default_factory=list)
    sent: list[bytes | str] = field(default_factory=list)
    expected: str = ""
    came: str = ""
    received: bytes = b""
    cause: str = ""
    ending: str = ""  # How the program ended, if it did so by itself.
    output: list[str] = field(default_factory=list)


class LevelRun:
    def __init__(self, subject: Subject, level: Level, checks: list[Check]) -> None:
        self.subject, self.level, self.checks = subject, level, checks
        self.patience = PATIENCE
        self.waited_in_vain = 0.0
        self.give_up = ""  # Why the remaining checks are not tried.

    def results(self) -> Iterator[Result]:
        try:
            if self.level.together:
                yield from self._run_together()
            else:
                yield from self._run_in_turn()
        finally:
            self.subject.stop()

    def _run_in_turn(self) -> Iterator[Result]:
        for check in self.checks:
            if self.waited_in_vain > FAILED_SECONDS and not self.give_up:
                self.give_up = "failures used up this level's time; use --check NAME"
            if result := self._not_tried(check):
                yield result
                continue
            # Each check has its own process, so nothing that it leaves fails the next.
            result = self._start(check) or self._run(check)
            self._stop([result])
            yield result

    def _run_together(self) -> Iterator[Result]:
        first = self.checks[0]
        if result := self._not_tried(first) or self._start(first):
            self._stop([result])
            yield result
            yield from filter(None, map(self._not_tried, self.checks[1:]))
            return
        pool = ThreadPoolExecutor(len(self.checks))
        results = list(pool.map(self._run, self.checks))
        pool.shutdown()
        self._stop(results)
        yield from results

    def _not_tried(self, check: Check) -> Result | None:
        for name in check.needs:
            if not self.subject.command.has(name):
                return Result(check, "not tried", f"the command has no {{{name}}}")
        return Result(check, "not tried", self.give_up) if self.give_up else None

    def _start(self, check: Check) -> Result | None:
        """Starts the program. Returns a result only if that fails."""
        try:
            self.subject.start(check.timeout, "db_socket" in check.needs)
            return None
        except StartFailure as failure:
            self.give_up = "the program did not start"
            result = self._failed(check, failure, None)
            result.cause = check.cause if check.name == "listens" else NO_START
            if self.subject.command.port:
                result.cause += " To start again on a fixed port, it needs SO_REUSEADDR."
            return result

    def _run(self, check: Check) -> Result:
        with Trial(self.subject, self.patience) as trial:
            try:
                check.function(trial)
                program = self.subject.program
                if program and program.has_ended() and not trial.expects_exit:
                    raise Failure("the program ended", "a program that keeps running")
                return Result(check, "pass")
            except NotTried as reason:
                return Result(check, "not tried", str(reason))
            except (Failure, BadReply, OSError) as error:
                self.waited_in_vain += trial.patience.spent
                if isinstance(error, Silence):
                    # The level has failed already, so a hurried check costs little.
                    self.patience = max(LEAST_PATIENCE, self.patience / 3)
                return self._failed(check, error, trial)

    def _failed(self, check: Check, error: Exception, trial: Trial | None) -> Result:
        expected = error.expected if isinstance(error, Failure) else ""
        result = Result(check, "fail", command=self.subject.words, cause=check.cause,
                        expected=expected or check.rule, came=describe(error))
        if trial and trial.last:
            result.sent, result.received = list(trial.last.sent), trial.last.received
            if trial.last.was_last and "the server closed" in result.came:
                result.cause = NO_KEEP_ALIVE
        if program := self.subject.program:
            # A dying program closes its sockets a moment before it has a status.
            with suppress(Failure, NotTried):
                Patience(self.subject.processes).until(program.has_ended, 0.04)
            if (status := program.exit_status()) is not None:
                result.ending = describe_exit(status)
                result.cause = UNHANDLED.get(status, result.cause)
                if -status in (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS):
                    result.cause = f"{check.cause} {CRASH}"
        return result

    def _stop(self, results: list[Result]) -> None:
        program = self.subject.program
        self.subject.stop()
        for result in results:
            if program and result.status == "fail":
                result.output = program.last_output()
