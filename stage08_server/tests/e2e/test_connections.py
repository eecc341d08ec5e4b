"""Clients that are slow, rude or many, and the end of the process."""

import os
import signal
import time
from contextlib import ExitStack, suppress

import pytest
from harness import PATIENCE, form_request, get_request, processes_using, run_check
from harness import wait_until
from harness.site import BIG

HELLO = get_request("/hello.txt")


def start_download(connection, path="/big.bin"):
    connection.send(get_request(path))
    assert connection.read_head().status == 200


def test_steady_slow_reader_is_not_idle(start, mode):
    with start(*mode, "--no-db", "--idle-timeout", 1).connect() as connection:
        start_download(connection)
        body = b""
        for _ in range(22):  # 300 KB/s, for more than two time-outs.
            body += connection.input.read(30_000)
            time.sleep(0.1)
        assert body + connection.input.read(len(BIG) - len(body)) == BIG


def test_client_that_stays_silent_at_first_is_accepted_and_served(start, mode):
    server = start(*mode, "--no-db")
    server.wait_for_log("listening")
    at_rest = len(server.descriptors())
    with server.connect() as connection:
        wait_until(lambda: len(server.descriptors()) > at_rest, "the client is accepted")
        assert connection.ask(HELLO).status == 200


def test_trickled_headers_are_cut_off_at_the_header_deadline(start, mode, root):
    server = start(*mode, "--no-db", "--header-timeout", 0.2)
    last_words = run_check("dripped-head", server, root, may_reset=True).value
    assert last_words[:12] in (b"", b"HTTP/1.1 408")


def test_keep_alive_max_closes_after_that_many_requests(start, mode):
    with start(*mode, "--no-db", "--keep-alive-max", 2).connect() as connection:
        assert connection.ask(HELLO).headers["Connection"] != "close"
        assert connection.ask(HELLO).headers["Connection"] == "close"
        assert connection.read_until_closed() == b""


def test_client_that_never_reads_is_no_longer_read_from(start, mode, root):
    server = start(*mode, "--no-db")
    growth = run_check("never-reads", server, root).value
    assert server.sanitized or growth < 8 << 20


def test_abandoned_downloads_leak_no_descriptor_or_mapping(start, mode, root):
    server = start(*mode, "--no-db")

    def sockets():
        return sum(name.startswith("socket:") for name in server.descriptors())

    before = sockets()
    run_check("descriptors-after-aborts", server, root)
    wait_until(lambda: sockets() == before, "the sockets are closed")
    wait_until(lambda: not server.holds(f"{root}/checks/"), "the file is released")
    assert server.get("/hello.txt").status == 200


@pytest.mark.parametrize("name", ["rests-without-descriptors", "recovers-descriptors"])
def test_server_out_of_descriptors_pauses_and_then_recovers(start, mode, root, name):
    server = start(*mode, "--no-db")
    # UBSan needs a descriptor of its own the first time that it checks each type.
    server.get("/hello.txt")
    server.wait_for_log("/hello.txt")
    left = run_check(name, server, root, may_reset=True).value
    assert left <= 1, "the check must have used up the descriptors"


def test_thousand_connects_at_once_are_all_accepted(server, root):
    assert run_check("burst", server, root).statuses == [200] * 1000


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM], ids=["INT", "TERM"])
def test_signal_ends_the_server_gracefully(start, mode, how):
    server = start(*mode, "--shutdown-grace", PATIENCE)
    with server.connect() as idle, server.connect() as download:
        idle.send(get_request("/a.js") * 200)
        assert all(idle.read_reply().status == 200 for _ in range(200))
        start_download(download)
        os.killpg(server.pid, how)  # To the whole group, as Ctrl-C is.
        assert idle.read_until_closed() == b""
        assert download.read_until_closed() == BIG
    server.wait_for_clean_exit()
    assert server.log().count("/a.js") == 200
    assert processes_using(server.data_dir) == []


def test_login_in_flight_is_answered_during_shutdown(start, mode, database):
    server = start(*mode, "--db-socket", database.socket)
    name = server.client().sign_up().name
    with server.connect() as idle, server.connect() as login:
        idle.ask(HELLO)
        with database.stalled():
            login.send(form_request("/login", name))
            database.wait_for_stalled_query()
            server.process.terminate()
            assert idle.read_until_closed() == b""
        assert login.read_reply().status == 303
    server.wait_for_clean_exit()


def test_reply_for_a_client_that_has_gone_reaches_no_other(start, mode, database):
    """Two things guard this: the handle's generation, and the late reply's stop token.

    Stage 05 tests the first alone, in Tasks.ANewClientWithTheSameSlot...
    """
    server = start(*mode, "--db-socket", database.socket, "--threads", 1)
    name = server.client().sign_up().name

    def connections():
        rows = server.proc("net/tcp").splitlines()
        tcp = {f"socket:[{row.split()[9]}]" for row in rows}
        return len(tcp.intersection(server.descriptors())) - 1  # Not the listener.

    wait_until(lambda: connections() == 0, "only our clients use the slots")
    with ExitStack() as stack:
        with database.stalled():
            gone = server.connect()
            gone.send(form_request("/login", name))
            database.wait_for_stalled_query()
            gone.reset()
            wait_until(lambda: connections() == 0, "the slot is free")
            newcomer = stack.enter_context(server.connect())  # It gets that slot.
            assert newcomer.ask(HELLO).body == b"hello\n"
        logins = ("SELECT COUNT(*) FROM logins JOIN accounts ON id = account_id "
                  f"WHERE name = '{name}'")
        wait_until(lambda: database.query(logins) == [["2"]], "the login has run")
        assert server.client().login(name).status == 303  # By now its reply is posted.
        assert newcomer.ask(HELLO).body == b"hello\n"
        server.stop()
        assert newcomer.read_until_closed() == b""


def test_stalled_download_delays_shutdown_only_for_the_grace_time(start, mode):
    server = start(*mode, "--no-db", "--shutdown-grace", 0.1)
    with server.connect() as connection:
        start_download(connection)
        server.stop()
        with suppress(ConnectionResetError):
            assert len(connection.read_until_closed()) < len(BIG)
