"""Looks into the private database of a running server."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from .programs import SEARCH_PATH
from .waiting import PATIENCE, wait_until

CLIENT = ["mariadb" if shutil.which("mariadb") else "mysql",
          "--no-defaults", "--protocol=socket", "--socket=mysql.sock",
          "--user=root", "--batch", "--skip-column-names", "--unbuffered",
          "--default-character-set=utf8mb4"]


def server_program():
    """The first database server on PATH, which a private database uses too."""
    found = [shutil.which(name, path=folder)
             for folder in SEARCH_PATH.split(":") for name in ["mariadbd", "mysqld"]]
    return Path(next(filter(None, found))).resolve()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Database:
    def __init__(self, folder):
        self.folder = folder
        self.socket = folder / "mysql.sock"

    @property
    def pid(self):
        return int((self.folder / "server.pid").read_text())

    def query(self, sql, name="webserver"):
        """The rows, as lists of strings."""
        done = subprocess.run([*CLIENT, name, "-e", sql], cwd=self.folder, text=True,
                              capture_output=True, timeout=PATIENCE)
        assert done.returncode == 0, done.stderr
        return [line.split("\t") for line in done.stdout.splitlines()]

    def kill(self):
        pid = self.pid
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not is_running(pid), "the database has died")

    @contextmanager
    def stalled(self):
        """Makes every query on the accounts and logins slow: it waits for a lock."""
        with subprocess.Popen([*CLIENT, "webserver"], cwd=self.folder, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
            print("LOCK TABLES accounts WRITE, logins WRITE; SELECT 'locked';",
                  file=client.stdin, flush=True)
            assert client.stdout.readline() == "locked\n"
            yield

    def wait_for_stalled_query(self):
        wait_until(lambda: any("Waiting for table" in " ".join(row)
                               for row in self.query("SHOW PROCESSLIST")),
                   "a query waits for the lock")
