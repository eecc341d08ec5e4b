"""The program that is graded: its command, and how it is started."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from coursetools.bench.servers import free_port
from coursetools.grade import proc
from coursetools.grade.check import LONG_TIMEOUT, Failure, NotTried
from coursetools.grade.client import HOST
from coursetools.grade.database import Database
from coursetools.grade.patience import Patience
from coursetools.grade.program import Program
from coursetools.grade.site import Site

START_SECONDS = 5


class StartFailure(Failure):
    """The program never listened, so no check can be run."""


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    typed: tuple[str, ...]  # The arguments of ./course grade that name this program.
    database_words: tuple[str, ...] = ()  # Added only for checks that need a database.
    folder: Path | None = None
    port: int | None = None
    root: Path | None = None

    def has(self, placeholder: str) -> bool:
        fixed = {"port": self.port, "root": self.root}.get(placeholder)
        return bool(fixed) or f"{{{placeholder}}}" in " ".join(
            self.words + self.database_words)


class Subject:
    def __init__(self, command: Command, site: Site, work: Path) -> None:
        self.command, self.site, self.work = command, site, work
        self.program: Program | None = None
        self.database: Database | None = None
        self.port = 0
        self.words: list[str] = []  # The command as it was last run.

    def start(self, timeout: int = LONG_TIMEOUT, with_database: bool = False,
              under: tuple[str, ...] = ()) -> None:
        """`under` is a program to run it in, such as taskset."""
        self.stop()
        words = [*under, *self.command.words,
                 *self.command.database_words * with_database]
        if "{db_socket}" in " ".join(words) and not self.database:
            self.database = Database(self.work / "db")
        self.port = self.command.port or free_port()
        values = {"{port}": self.port, "{root}": self.site.root, "{timeout}": timeout,
                  "{db_socket}": self.database and self.database.socket}
        for placeholder, value in values.items():
            words = [word.replace(placeholder, str(value)) for word in words]
        self.words = words
        self.restart()

    def restart(self) -> None:
        """Kills the program if it runs, and runs the same command again."""
        self.stop()
        self.program = program = Program(self.words, self.command.folder)
        with suppress(Failure, NotTried):  # The lines below say what went wrong.
            Patience(self.processes).until(
                lambda: program.has_ended() or program.listens_on(self.port),
                START_SECONDS)
        expected = f"a socket that listens on {HOST}:{self.port}"
        if program.has_ended():
            raise StartFailure("the program ended before it listened", expected)
        if not program.listens_on(self.port):
            other = "; another program has that port" * bool(proc.listeners(self.port))
            raise StartFailure(f"none within {START_SECONDS} s{other}", expected)

    def processes(self) -> list[proc.ProcessTree]:
        """The program, and the database that it may be waiting for."""
        programs = [self.program, self.database and self.database.program]
        return [program for program in programs if program]

    def stop(self) -> None:
        if self.program:
            self.program.kill()
        self.program = None

    def close(self) -> None:
        self.stop()
        if self.database:
            self.database.program.kill()
