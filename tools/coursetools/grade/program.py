"""A program that the grader has started: its output, its end, and its clean removal."""

import os
import select
import signal
import subprocess
import sys
import threading
import tty
from contextlib import suppress
from pathlib import Path

from coursetools.grade import proc

TOOLS = str(Path(__file__).resolve().parents[2])
# -I and -S keep the user's Python settings out, and make the start quick.
SUPERVISOR = [sys.executable, "-I", "-S", "-B", "-c",
              f"import sys; sys.path.append({TOOLS!r}); "
              "from coursetools.grade.supervisor import main; main()"]
KEPT_OUTPUT = 16 * 1024


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    names = {int(number): number.name for number in signal.Signals}
    return f"was killed by {names.get(-status, -status)} ({signal.strsignal(-status)})"


class Program(proc.ProcessTree):
    def __init__(self, command: list[str], folder: Path | None = None) -> None:
        self._unrelated = proc.existing_entries()
        # On a terminal printf writes each line at once, so a crash loses none of them.
        terminal, its_side = os.openpty()
        tty.setraw(its_side)
        self._supervisor = subprocess.Popen(
            SUPERVISOR + command, cwd=folder, bufsize=0, start_new_session=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=its_side)
        os.close(its_side)
        assert self._supervisor.stdout
        self._reports = self._supervisor.stdout
        self._status: int | None = None
        self._output = b""
        self._reader = threading.Thread(target=self._keep_output, args=[terminal],
                                        daemon=True)
        self._reader.start()
        pid = self._reports.readline()
        if not pid:
            self._status = self._supervisor.wait()
        super().__init__(int(pid or self._supervisor.pid))

    def pids(self) -> list[int]:
        if self._supervisor.returncode is not None:
            return []  # Its process id may belong to another program by now.
        return proc.descendants(self._supervisor.pid, self._unrelated)

    def exit_status(self) -> int | None:
        """As in subprocess: minus the signal, or None if any process still runs."""
        if self._status is None and not self.pids():
            self._status = int(self._reports.readline() or -signal.SIGKILL)
        return self._status

    def has_ended(self) -> bool:
        """Like exit_status(), but cheap while the first process runs."""
        if self._status is None and not select.select([self._reports], [], [], 0)[0]:
            return False
        return self.exit_status() is not None

    def listens_on(self, port: int) -> bool:
        """Whether this program, and no other, has the port."""
        sockets = proc.listeners(port)
        return bool(sockets) and sockets <= set(self.descriptors())

    def send_signal(self, number: int) -> None:
        """Signals the first process, as `kill` does; for SIGINT its group, as Ctrl-C."""
        for pid in self.pids()[:1]:
            with suppress(ProcessLookupError):
                os.kill(-os.getpgid(pid) if number == signal.SIGINT else pid, number)

    def kill(self) -> None:
        self.exit_status()
        if self._supervisor.returncode is None:
            assert self._supervisor.stdin
            self._supervisor.stdin.close()
            self._supervisor.wait()
            self.exit_status()
        self._reports.close()
        self._reader.join()

    def last_output(self, lines: int = 15) -> list[str]:
        return self._output.decode(errors="replace").splitlines()[-lines:]

    def _keep_output(self, terminal: int) -> None:
        with suppress(OSError):  # EIO, once every process has closed its side.
            while data := os.read(terminal, KEPT_OUTPUT):
                self._output = (self._output + data)[-KEPT_OUTPUT:]
        os.close(terminal)
