"""Accounts beside a flood of logins, a failing database, little memory and an upgrade."""

import os
import resource
import select
import socket
import threading
from contextlib import ExitStack, closing, suppress

import pytest
from harness import PASSWORD, form_request, new_name, wait_until

QUEUE_SIZE = 512


@pytest.fixture
def server(start, database):
    """A server with a database name of its own. server.sql() runs a statement there."""
    name = new_name()
    running = start("--db-socket", database.socket, "--db-name", name)
    running.sql = lambda statement: database.query(statement, name)
    return running


def send(stack, server, request):
    connection = stack.enter_context(server.connect())
    connection.send(request)
    return connection


def answered(connections):
    poll = select.poll()
    for connection in connections:
        poll.register(connection.socket, select.POLLIN)
    return len(poll.poll(0))


@pytest.mark.parametrize("flooders, honest", [
    (["203.0.113.1"], "203.0.113.2"),
    ([f"2001:db8::{host:x}" for host in range(1000)], "2001:db8:0:1::1"),
    ([f"::ffff:203.0.113.{host}" for host in range(4)], "::ffff:203.0.113.9"),
], ids=["one address", "one IPv6 network", "four addresses"])
def test_a_login_goes_ahead_of_a_flood_that_fills_the_queue(start, database, flooders,
                                                            honest):
    server = start("--db-socket", database.socket, "--trusted-proxy", "127.0.0.1")
    name = server.client().sign_up().name

    def login(name, address):
        return send(stack, server, form_request(
            "/login", name, PASSWORD, f"X-Forwarded-For: {address}"))

    count = QUEUE_SIZE + os.cpu_count() + 20
    with ExitStack() as stack:
        with database.stalled():
            flood = [login(new_name(), flooders[i % len(flooders)]) for i in range(count)]
            wait_until(lambda: answered(flood), "the queue is full")
            user = login(name, honest)
        assert user.read_reply().status == 303
        assert answered(flood) < count // 2, "the login waited behind the flood"
        for connection in flood:
            connection.reset()


def test_a_burst_from_one_address_waits_and_another_address_goes_first(server):
    name = server.client().sign_up().name
    with ExitStack() as stack:
        burst = [send(stack, server, form_request("/login", new_name()))
                 for _ in range(300)]
        assert server.client(source="127.0.0.2").login(name).status == 303
        assert answered(burst) < 200
        assert [connection.read_reply().status for connection in burst] == [403] * 300


def test_100_000_expired_logins_fail_no_request_and_are_deleted(server):
    server.client().sign_up()
    digits = " UNION ".join(f"SELECT {digit} AS d" for digit in range(10))
    server.sql(f"INSERT INTO logins WITH digits AS ({digits}) "
               "SELECT CONCAT(a.d, b.d, c.d, d.d, e.d) AS token, 1, 1 "
               "FROM digits a, digits b, digits c, digits d, digits e ORDER BY token")
    for _ in range(5):
        assert server.client().sign_up().get("/welcome").status == 200
    wait_until(lambda: int(server.sql("SELECT COUNT(*) FROM logins")[0][0]) < 100_000,
               "some expired logins are deleted")


def test_housekeeping_that_fails_is_only_logged(server):
    server.client().sign_up()
    # A row of another table now forbids deleting the expired login.
    server.sql("CREATE TABLE pins (token_hash VARBINARY(64), "
               "FOREIGN KEY (token_hash) REFERENCES logins (token_hash)); "
               "INSERT INTO pins SELECT token_hash FROM logins; "
               "UPDATE logins SET expires_at = 1")
    server.client().sign_up()
    server.wait_for_log("cannot delete expired logins")


def test_a_registration_that_is_refused_has_stored_nothing(server):
    name = new_name()
    server.sql("RENAME TABLE logins TO away")
    assert server.client().register(name).status == 503
    server.sql("RENAME TABLE away TO logins")
    assert server.client().register(name).status == 303


class LostCommitReply:
    """Relays to the database. Once armed, it cuts one connection after its COMMIT."""

    def __init__(self, path, database):
        self.database, self.is_armed = database, False
        self.listener = socket.create_server(str(path), family=socket.AF_UNIX)
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                threading.Thread(target=self.relay, args=[client], daemon=True).start()

    def relay(self, client):
        with client, socket.socket(socket.AF_UNIX) as database, suppress(OSError):
            database.connect(str(self.database.socket))
            while True:
                source = select.select([client, database], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                (database if source is client else client).sendall(data)
                if self.is_armed and b"COMMIT" in data.upper():
                    self.is_armed = False
                    database.recv(65536)
                    return

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


def test_a_registration_succeeds_though_the_reply_to_its_commit_is_lost(
        start, database, tmp_path_factory):
    path = tmp_path_factory.mktemp("relay") / "sock"
    with closing(LostCommitReply(path, database)) as relay:
        server = start("--db-socket", path, "--db-name", new_name())
        relay.is_armed = True
        assert server.client().sign_up().get("/welcome").status == 200
        assert not relay.is_armed


def test_a_login_while_memory_is_short_gets_503_and_is_no_miss(server):
    if server.sanitized:
        pytest.skip("sanitizers need their address space")
    client = server.client().sign_up()
    for _ in range(20):  # So that every worker has the little memory that it needs.
        client.login(client.name)
    before = resource.prlimit(server.pid, resource.RLIMIT_AS)
    resource.prlimit(server.pid, resource.RLIMIT_AS,
                     (server.memory("VmSize") + (8 << 20), before[1]))
    assert [client.login(client.name).status for _ in range(12)] == [503] * 12
    resource.prlimit(server.pid, resource.RLIMIT_AS, before)
    server.wait_for_log("out of memory")
    assert client.login(client.name).status == 303


@pytest.mark.skipif("NEWER_UTF8PROC" not in os.environ,
                    reason="needs the path of a libutf8proc.so that knows Unicode 16")
def test_an_account_still_logs_in_after_utf8proc_is_upgraded(start, database, tmp_path):
    # Unicode 16 assigned U+A7CB as the capital of U+0264, so this name's key changed.
    name, flags = "\ua7cbda", ["--db-socket", database.socket, "--db-name", new_name()]
    start(*flags).client().sign_up()
    database.query(f"UPDATE accounts SET name = '{name}', name_key = '{name}'", flags[-1])

    new = start(*flags, data_dir=tmp_path / "new",
                env={"LD_PRELOAD": os.environ["NEWER_UTF8PROC"]})
    for typed in [name, "\u0264DA"]:
        assert new.client().login(typed).status == 303
        assert new.client().register(typed).status == 409
    assert new.client().register("\ua7cb is assigned now").status == 303
