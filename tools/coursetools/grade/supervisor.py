"""Runs a command, and kills it and all its descendants when standard input closes.

The grader holds the other end of that pipe, so nothing is left running even if the
grader is killed. Standard output gets two lines: the command's process id, and later
its exit status. The command's own output goes to standard error.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from coursetools.grade.proc import descendants

PR_SET_CHILD_SUBREAPER = 36


def kill_descendants() -> None:
    while pids := descendants(os.getpid()):
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def main() -> None:
    # A process whose parent has ended becomes our child, so a daemon cannot get away.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits SIG_IGN.
    command = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=sys.stderr,
                               start_new_session=True)

    def report(number: int) -> None:
        with suppress(BrokenPipeError):
            os.write(sys.stdout.fileno(), b"%d\n" % number)

    def reap() -> None:
        with suppress(ChildProcessError):
            while True:
                pid, status = os.wait()
                if pid == command.pid:
                    report(os.waitstatus_to_exitcode(status))

    report(command.pid)
    threading.Thread(target=reap).start()
    sys.stdin.read()
    kill_descendants()
