"""Many clients together must not take all the memory, or all the descriptors.

CROWD_MODES=all runs these in every model and trigger, and not only in the default.
"""

import os
import resource
import selectors
import socket
import time
from contextlib import ExitStack, suppress

import pytest
from harness import get_request, wait_until
from harness.client import FORM
from harness.site import MODELS

MIB = 1 << 20
EVERY_MODE = [(model, trigger) for model in MODELS for trigger in ["lt", "et"]]


@pytest.fixture(params=EVERY_MODE if os.environ.get("CROWD_MODES") else [("loops", "et")],
                ids="-".join)
def serve(request, start, root, database):
    model, trigger = request.param

    def start_server(*flags, **options):
        return start("--root", root, "--db-socket", database.socket, "--threads", 2,
                     "--model", model, "--conn-trigger", trigger, *flags, **options)
    return start_server


@pytest.fixture
def connect():
    """connect(server) gives a socket that is closed after the test."""
    with ExitStack() as sockets:
        def open_socket(server, reads=True):
            client = sockets.enter_context(socket.socket())
            if not reads:  # Small buffers in the kernel, so that ours fill soon.
                client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
            client.settimeout(30)
            client.connect(("127.0.0.1", server.port))
            return client
        yield open_socket


def send(client, data):
    with suppress(ConnectionError):  # The server may refuse it part of the way.
        client.sendall(data)


def first_bytes_of(clients):
    """What each client that has something to read gets. b"" means that it was closed."""
    with selectors.DefaultSelector() as selector:
        for client in clients:
            selector.register(client, selectors.EVENT_READ)
        found = []
        for key, _ in selector.select(0):
            try:
                found.append(key.fileobj.recv(12, socket.MSG_PEEK))
            except ConnectionError:
                found.append(b"")
        return found


def wait_until_idle(server):
    def uses_no_cpu():
        before = server.cpu_seconds()
        time.sleep(0.2)
        return server.cpu_seconds() == before
    wait_until(uses_no_cpu, "the server has taken all that was sent")


def crowd(server, connect, count, data, **options):
    """`count` clients send `data`. Returns them, and the peak growth of the server."""
    assert server.get("/hello.txt").status == 200
    before, clients = server.memory("VmRSS"), []
    for number in range(count):
        clients.append(connect(server, **options))
        send(clients[-1], data)
        if number % (count // 20) == 0:
            assert server.get("/hello.txt").status == 200, "a small request is served"
    wait_until_idle(server)
    assert server.get("/hello.txt").status == 200, "a small request is served"
    growth = 0 if server.sanitized else server.memory("VmHWM") - before
    print(f"the server grew by {growth / MIB:.0f} MiB")
    return clients, growth


def most_of_a_body(head):
    return head + b"a" * (MIB - 1000)


def test_1000_unfinished_bodies(serve, connect):
    server = serve()
    user = server.client().sign_up()
    # Uploads, since the server's other routes take only small bodies.
    head = user.head_of("PUT", "/files/a", f"Content-Length: {MIB}")
    clients, growth = crowd(server, connect, 1000, most_of_a_body(head))
    assert growth < 256 * MIB
    assert set(first_bytes_of(clients)) == {b"HTTP/1.1 503"}


def test_1000_unfinished_forms(serve, connect):
    head = get_request("/login", f"Content-Type: {FORM}", f"Content-Length: {MIB}",
                       method="POST")
    _, growth = crowd(serve(), connect, 1000, most_of_a_body(head))
    assert growth < 256 * MIB


@pytest.mark.parametrize("method, status", [("GET", 200), ("POST", 405)])
def test_a_body_that_no_route_reads_is_not_held(serve, connect, method, status):
    head = get_request("/hello.txt", f"Content-Length: {MIB}", method=method)
    clients, growth = crowd(serve(), connect, 300, most_of_a_body(head))
    assert growth < 32 * MIB
    assert first_bytes_of(clients) == [], "nobody is refused"
    clients[0].sendall(b"a" * 1000)
    assert clients[0].recv(12) == b"HTTP/1.1 %d" % status


def test_10000_unfinished_heads(serve, connect):
    if resource.getrlimit(resource.RLIMIT_NOFILE)[0] < 10_100:
        pytest.skip("needs 10,100 descriptors")
    head = get_request("/", "X: " + "a" * 64_000).removesuffix(b"\r\n")
    clients, growth = crowd(serve("--header-timeout", 0), connect, 10_000, head)
    assert growth < 256 * MIB
    assert set(first_bytes_of(clients)) == {b"HTTP/1.1 503"}


@pytest.mark.parametrize("path", ["/_/style.css", "/medium.bin"])
def test_1000_clients_that_never_read(serve, connect, path):
    # Enough requests that their replies fill the kernel's buffers, and then our queue.
    server = serve("--log-level", "warn")
    count = MIB // len(server.get(path).body)
    _, growth = crowd(server, connect, 1000, get_request(path) * count, reads=False)
    assert growth < 256 * MIB


def test_trickled_bodies_do_not_keep_all_the_descriptors(serve, connect):
    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
    server = serve("--idle-timeout", 2, preexec_fn=limit_descriptors)
    clients = [connect(server) for _ in range(1030)]
    for client in clients:
        send(client, get_request("/hello.txt", "Content-Length: 100000"))

    def trickle():
        time.sleep(0.2)  # Often enough that nobody is idle.
        answers = first_bytes_of(clients)
        for client in clients:
            send(client, b"a")
        seen.update(answers)
        return len(answers) == len(clients)
    seen = set()
    wait_until(trickle, "every slow client is closed")
    assert b"HTTP/1.1 408" in seen
    assert server.get("/hello.txt").status == 200


def test_a_steady_slow_upload_outlasts_the_idle_timeout(serve):
    server = serve("--idle-timeout", 2)
    user = server.client().sign_up()
    with server.connect() as connection:
        connection.send(user.head_of("PUT", "/files/slow", "Content-Length: 4000"))
        for _ in range(20):  # 1,000 bytes a second, for twice the idle timeout.
            connection.send(b"a" * 200)
            time.sleep(0.2)
        assert connection.read_reply().status == 201


@pytest.mark.parametrize("path", ["/big.bin", "/files/big"])
def test_pipelined_ranges_that_are_never_read_hold_few_descriptors(serve, connect, path):
    server = serve("--log-level", "warn")
    user = server.client().sign_up()
    assert user.put("/files/big", b"a" * MIB).status == 201
    client = connect(server, reads=False)
    client.settimeout(1)
    with suppress(TimeoutError):  # The server stops reading, as it should.
        client.sendall(user.head_of("GET", path, "Range: bytes=0-0") * 30_000)
    wait_until_idle(server)
    assert sum("big" in target for target in server.descriptors()) <= 8
    assert client.recv(12) == b"HTTP/1.1 206"


def test_a_stray_empty_line_gets_the_idle_deadline_but_endless_ones_do_not(serve):
    server = serve("--header-timeout", 1)
    with server.connect() as stray, server.connect() as endless:
        assert stray.ask(get_request("/hello.txt") + b"\r\n").status == 200
        assert endless.ask(get_request("/hello.txt")).status == 200

        def is_closed():
            send(endless.socket, b"\r\n")
            time.sleep(0.1)
            return first_bytes_of([endless.socket]) == [b""]
        wait_until(is_closed, "the client that sends only empty lines is closed")
        # So a header deadline for the first client would have passed too.
        assert stray.ask(get_request("/hello.txt")).status == 200
