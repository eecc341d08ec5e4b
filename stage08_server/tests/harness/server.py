"""Runs `webserver`, and fails the test unless it also ends cleanly."""

import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from coursetools.grade.proc import ProcessTree

from .client import Client, Connection
from .database import Database
from .waiting import PATIENCE, wait_until

SANITIZER_REPORT = re.compile(r"Sanitizer|runtime error:")


def program(name="webserver"):
    default = Path(__file__).resolve().parents[3] / "build" / "bin"
    return Path(os.environ.get("WEBSERVER_BIN", default)).resolve() / name


def contents(file):
    return Path(f"/proc/self/fd/{file.fileno()}").read_text(errors="replace")


class OneProcess(ProcessTree):
    def pids(self):
        return [self.pid]  # Its private database is not counted.


class Process:
    """The program `name` with exactly these arguments, in a session of its own."""

    def __init__(self, arguments, env=None, name="webserver", **popen_options):
        self.output, self.errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()
        inherited = {k: v for k, v in os.environ.items() if k != "WEBSERVER_DB_PASSWORD"}
        self.process = subprocess.Popen(
            [program(name), *map(str, arguments)], env=inherited | (env or {}),
            stdin=subprocess.DEVNULL, stdout=self.output, stderr=self.errors,
            start_new_session=True, **popen_options)
        self.pid = self.process.pid
        self.measured = OneProcess(self.pid)

    @property
    def stdout(self):
        return contents(self.output)

    @property
    def stderr(self):
        return contents(self.errors)

    def wait(self):
        try:
            code = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
        assert not SANITIZER_REPORT.search(self.stderr), self.stderr
        return code


class Server(Process):
    """`with Server(data_dir, "--model", "pool") as server:` serves on a free port.

    With data_dir=None, neither --data-dir nor --port is added to the flags.
    """

    def __init__(self, data_dir, *flags, wait=True, **options):
        if data_dir:
            self.data_dir = Path(data_dir)
            self.database = Database(self.data_dir / "database")
            port = [] if "--port" in flags else ["--port", 0]
            flags = ["--data-dir", data_dir, *port, *flags]
        super().__init__(flags, **options)
        self.ended = False
        if wait:
            self.wait_until_serving()

    def wait_until_serving(self):
        try:
            wait_until(lambda: "\n" in self.stdout or self.process.poll() is not None,
                       "the server prints its URL")
            url = re.search(r"http://\S+:(\d+)/", self.stdout.partition("\n")[0])
            assert url, f"the server did not start: {self.stdout}{self.stderr}"
        except BaseException:
            self.kill()
            raise
        self.url, self.port = url[0], int(url[1])

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    def stop(self, how=signal.SIGTERM):
        if not self.ended:
            self.process.send_signal(how)
            self.wait_for_clean_exit()

    def wait_for_clean_exit(self):
        self.ended = True
        code = self.wait()
        assert code == 0, f"the server's exit code was {code}: {self.stderr}"

    def kill(self):
        self.ended = True
        self.process.kill()
        self.wait()

    def client(self, **options):
        return Client(self.port, **options)

    def get(self, path, headers=None):
        return self.client().get(path, headers)

    def connect(self):
        return Connection(self.port)

    def ask(self, data):
        with self.connect() as connection:
            return connection.ask(data)

    def log(self):
        files = sorted((self.data_dir / "logs").glob("*.log"))
        return "".join(file.read_text(errors="replace") for file in files)

    def wait_for_log(self, text):
        """The log's lines that contain the text, as soon as there is one."""
        return wait_until(lambda: [s for s in self.log().split("\n") if text in s],
                          f"the log has {text!r}")

    def proc(self, name):
        return Path(f"/proc/{self.pid}/{name}").read_text()

    def descriptors(self):
        return self.measured.descriptors()

    def holds(self, path):
        """Whether this file, or one in this folder, is open or mapped."""
        return str(path) in "\n".join([*self.descriptors(), self.proc("maps")])

    def memory(self, field="RssAnon"):
        return int(re.search(field + r":\s*(\d+) kB", self.proc("status"))[1]) * 1024

    def cpu_seconds(self):
        return self.measured.cpu_seconds()

    @property
    def sanitized(self):
        """Sanitizers hold on to freed memory, so memory() says little under them."""
        return re.search(rb"__[at]san_init", program().read_bytes()) is not None


def processes_using(folder):
    """The processes with this folder on their command line, as a private database has."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(FileNotFoundError, ProcessLookupError):
            if os.fsencode(folder) in (entry / "cmdline").read_bytes():
                found.append(int(entry.name))
    return found


def failed_start(data_dir, *flags, **options):
    """Runs a server that must refuse to start, and returns its one line of complaint."""
    run = Server(data_dir, *flags, wait=False, **options)
    wait_until(lambda: run.stdout or run.process.poll() is not None, "the server exits")
    if run.stdout:
        run.stop()
    assert run.stdout == "", "the server should have refused to start"
    assert run.wait() > 0, f"a refusal ends with an error code: {run.stderr}"
    assert len(run.stderr.splitlines()) == 1, f"a refusal is one line: {run.stderr}"
    if data_dir:
        assert processes_using(data_dir) == [], "a refusal leaves nothing running"
    return run.stderr
