"""Closing the terminal, Ctrl-C twice, and stopping while the database is frozen."""

import os
import pty
import re
import select
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import pytest
from harness import PATIENCE, Client, Connection, form_request, program, wait_until

# The tests themselves may run under nohup, or in the background of a shell.
DEFAULT_SIGNALS = ["env", "--default-signal=HUP,INT"]


@contextmanager
def in_terminal(data_dir, *flags, prefix=DEFAULT_SIGNALS):
    """Runs the server on a real terminal. Gives its process, port and terminal."""
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", *prefix, program(), "--port", 0,
               "--data-dir", data_dir, *flags]
    with open(ours, "r+b", buffering=0) as terminal, open(theirs, "rb"), subprocess.Popen(
            list(map(str, command)), stdin=theirs, stdout=theirs, stderr=theirs,
            cwd=data_dir) as process:
        shown = b""

        def url():
            nonlocal shown
            if select.select([terminal], [], [], 0)[0]:
                shown += terminal.read(4096)
            saved = b"".join(file.read_bytes() for file in data_dir.glob("nohup.out"))
            return re.search(rb"http://\S+:(\d+)/", shown + saved)
        try:
            yield process, int(wait_until(url, "the server prints its URL")[1]), terminal
        finally:
            process.kill()


def log_of(data_dir):
    return "".join(file.read_text() for file in data_dir.glob("logs/*.log"))


def wait_until_stopping(port):
    def refuses():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) != 0
    wait_until(refuses, "the server stops listening")


def start_a_request(port):
    connection = Connection(port)
    assert connection.ask(b"GET / HTTP/1.1\r\nHost: a\r\n\r\nGET /late HT").status == 200
    return connection


def test_closing_the_terminal_stops_gracefully_and_loses_no_log_line(tmp_path):
    with in_terminal(tmp_path) as (process, port, terminal):
        Client(port).sign_up()
        with start_a_request(port) as unfinished, Connection(port) as busy:
            for number in range(500):
                busy.ask(b"GET /page%d HTTP/1.1\r\nHost: a\r\n\r\n" % number)
            terminal.close()
            wait_until_stopping(port)
            process.send_signal(signal.SIGHUP)  # A shell passes its own SIGHUP on too.
            assert unfinished.ask(b"TP/1.1\r\nHost: a\r\n\r\n").status == 404
        assert process.wait(PATIENCE) == 0
    log = log_of(tmp_path)
    assert log.count("/page") == 500 and "/late" in log and "stopping" in log


def test_under_nohup_the_server_outlives_its_terminal(tmp_path):
    with in_terminal(tmp_path, prefix=["nohup"]) as (process, port, terminal):
        terminal.close()
        for _ in range(3):
            Client(port).sign_up()
        assert "stopping" not in log_of(tmp_path)
        process.terminate()
        assert process.wait(PATIENCE) == 0


def test_a_second_ctrl_c_does_not_wait_for_the_grace(tmp_path):
    flags = "--no-db", "--shutdown-grace", 1000, "--header-timeout", 0
    with in_terminal(tmp_path, *flags) as (process, port, terminal):
        with start_a_request(port):
            terminal.write(b"\x03")
            wait_until_stopping(port)
            assert process.poll() is None
            terminal.write(b"\x03")
            assert process.wait(PATIENCE) != 0


@contextmanager
def frozen_with_200_requests(server):
    user = server.client().sign_up()
    database = server.database.pid
    with ExitStack() as stack:
        crowd = [stack.enter_context(server.connect()) for _ in range(200)]
        for connection in crowd:
            connection.ask(user.head_of("GET", "/login"))  # The server has accepted it.
        os.kill(database, signal.SIGSTOP)
        try:
            for i, connection in enumerate(crowd):
                connection.send(user.head_of("GET", "/files") if i % 2
                                else form_request("/login", user.name))
            assert server.get("/").status == 200
            yield user
        finally:
            with suppress(ProcessLookupError):
                os.kill(database, signal.SIGCONT)


@pytest.mark.parametrize("how", ["SIGTERM", "two SIGINTs"])
def test_a_frozen_database_does_not_keep_the_server_running(start, how):
    # Waiting for each of the 200 requests would take minutes, far more than PATIENCE.
    server = start("--shutdown-grace", 0.5 if how == "SIGTERM" else 1000,
                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    with frozen_with_200_requests(server) as user:
        if how == "SIGTERM":
            server.stop()
        else:
            server.process.send_signal(signal.SIGINT)
            wait_until_stopping(server.port)
            server.process.send_signal(signal.SIGINT)
            server.ended = True
            assert server.wait() != 0
        assert start().client().login(user.name).status == 303
