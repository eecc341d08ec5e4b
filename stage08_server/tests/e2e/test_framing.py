"""Where a request begins and ends, and when the connection closes."""

from urllib.parse import urlencode

import pytest
from harness import PASSWORD, form_request, get_request, run_check
from harness.client import FORM
from harness.site import FILES

HELLO = get_request("/hello.txt")


@pytest.mark.parametrize("name", [
    "split-request", "keep-alive", "http-1-0", "half-close", "bad-length", "two-lengths",
])
def test_check_of_the_grader_passes(server, root, name):
    run_check(name, server, root)


def test_form_cut_inside_the_password_uses_the_whole_password(server, root):
    assert run_check("split-form", server, root).statuses == [303, 403, 303]


def test_fifty_pipelined_requests_are_answered_in_order(server, user):
    names = ["hello.txt", "medium.bin", "a.js", "empty.txt"] * 12
    plan = [(get_request("/" + name), 200, FILES[name]) for name in names]
    plan.insert(10, (get_request("/missing"), 404, None))
    plan.insert(25, (form_request("/login", user.name), 303, None))
    with server.connect() as connection:
        connection.send(b"".join(request for request, _, _ in plan))
        for request, status, body in plan:
            reply = connection.read_reply()
            assert reply.status == status and body in (None, reply.body), request


def test_http_1_0_connection_stays_open_if_it_asks(server):
    data = b"GET /hello.txt HTTP/1.0\r\nconnection: Keep-Alive\r\n\r\n"
    with server.connect() as connection:
        assert [connection.ask(data).status for _ in range(3)] == [200] * 3


def test_half_closed_client_gets_a_reply_that_needs_the_database(server, user):
    with server.connect() as connection:
        connection.send(form_request("/login", user.name))
        connection.half_close()
        assert connection.read_reply().status == 303


def test_chunked_form_is_read(server, user):
    body = urlencode({"username": user.name, "password": PASSWORD}).encode()
    chunks = iter([body[:7], body[7:-3], body[-3:]])
    assert user.request("POST", "/login", chunks, {"Content-Type": FORM}).status == 303


def test_expect_100_continue_is_answered_before_the_body(server, user):
    request = form_request("/login", user.name, PASSWORD, "Expect: 100-continue")
    head, gap, body = request.partition(b"\r\n\r\n")
    with server.connect() as connection:
        assert connection.ask(head + gap).status == 100
        assert connection.ask(body).status == 303


def test_form_type_may_be_lower_case_and_have_a_charset(server, user):
    body = urlencode({"username": user.name, "password": PASSWORD})
    fields = {"content-type": FORM + "; charset=UTF-8"}
    assert user.request("POST", "/login", body, fields).status == 303


@pytest.mark.parametrize("data", [
    b"what is this\r\n\r\n",
    b"GET / HTTP/1.1\r\n\r\n",
    get_request("/", "Host: second"),
    get_request("/", "Transfer-Encoding: chunked") + b"1;\r\na\r\n0\r\n\r\n",
], ids=["malformed", "no-host", "two-hosts", "empty-chunk-extension"])
def test_bad_framing_gets_400_and_a_close(server, data):
    with server.connect() as connection:
        assert connection.ask(data + HELLO).status == 400
        assert connection.read_until_closed() == b""


def test_delete_on_a_static_file_gets_405_with_allow(server):
    reply = server.client().request("DELETE", "/hello.txt")
    assert reply.status == 405
    assert {"GET", "HEAD"} <= set(reply.headers["Allow"].replace(" ", "").split(","))


@pytest.mark.parametrize("data, status", [
    pytest.param(get_request("/", method="BREW"), 501, id="unknown-method"),
    pytest.param(b"GET / HTTP/9.9\r\nHost: a\r\n\r\n", 505, id="unknown-version"),
    pytest.param(get_request("/", "Cookie: a=" + "b" * 32_000), 200, id="32KB-cookie"),
    pytest.param(get_request("/", "Cookie: a=" + "b" * 200_000), 431, id="200KB-cookie"),
    pytest.param(get_request("/?" + "q" * 25_000), 414, id="long-query"),
    pytest.param(form_request("/login", "a", "b" * (1 << 20)), 413, id="1MiB-form"),
])
def test_unusual_request_gets_its_status_and_not_a_reset(server, data, status):
    assert server.ask(data).status == status
