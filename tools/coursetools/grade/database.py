"""The private MySQL or MariaDB server behind {db_socket}. It has no TCP port."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from coursetools.bench.install import install
from coursetools.bench.processes import becomes_true, locate
from coursetools.grade.program import Program
from coursetools.project import CourseError

NAME = "webserver"
START_SECONDS = 60


def _find(*names: str) -> str:
    for name in names:
        if path := locate(name):
            return path
    raise CourseError(f"cannot find {' or '.join(names)}, which {{db_socket}} needs")


class Database:
    def __init__(self, folder: Path) -> None:
        """`folder` must not exist yet. Only its mode keeps other users out."""
        install("database", "prompt")
        folder.mkdir(mode=0o700)
        (folder / "data").mkdir()
        self.socket = folder / "mysql.sock"
        server = _find("mariadbd", "mysqld")
        self._command = [
            server, "--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}",
            f"--socket={self.socket}", f"--pid-file={folder}/pid", "--skip-networking",
            "--skip-grant-tables", "--character-set-server=utf8mb4",
            "--innodb-buffer-pool-size=16M", *["--user=root"] * (os.geteuid() == 0)]
        if Path(server).name == "mariadbd":
            self._command += ["--innodb-log-file-size=4M"]
        else:
            self._command += ["--innodb-redo-log-capacity=8M", "--mysqlx=OFF",
                              "--skip-log-bin", "--performance-schema=OFF"]
            subprocess.run([*self._command, "--initialize-insecure"], capture_output=True)
        self._start()

    def restart(self) -> None:
        self.program.send_signal(signal.SIGTERM)
        becomes_true(self.program.has_ended, START_SECONDS)
        self.program.kill()
        self._start()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Every query waits until the block ends."""
        self.program.signal_all(signal.SIGSTOP)
        try:
            yield
        finally:
            self.program.signal_all(signal.SIGCONT)

    def dump(self) -> bytes:
        """Every row of every table that the graded program has made."""
        queries = self._run(
            "SELECT CONCAT('SELECT * FROM `', table_schema, '`.`', table_name, '`;') "
            "FROM information_schema.tables WHERE table_schema NOT IN "
            "('mysql', 'sys', 'information_schema', 'performance_schema')")
        return self._run(queries.stdout.decode()).stdout

    def _run(self, sql: str) -> subprocess.CompletedProcess[bytes]:
        client = [_find("mariadb", "mysql"), "--no-defaults", "--protocol=socket",
                  f"--socket={self.socket}", "--user=root", "--batch", "--raw",
                  "--skip-column-names", "--default-character-set=utf8mb4"]
        return subprocess.run(client, input=sql.encode(), capture_output=True)

    def _start(self) -> None:
        self.program = Program(self._command)

        def is_ready() -> bool:
            create = f"CREATE DATABASE IF NOT EXISTS {NAME}"
            return self.socket.exists() and self._run(create).returncode == 0

        becomes_true(lambda: self.program.has_ended() or is_ready(), START_SECONDS)
        if not is_ready():
            self.program.kill()
            raise CourseError("the grader's database did not start:\n"
                              + "\n".join(self.program.last_output()))
