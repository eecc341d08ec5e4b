"""Two clients: Client is well behaved; Connection sends exactly the bytes it is given."""

import http.client
import http.cookies
import socket
import uuid
from urllib.parse import urlencode

from coursetools.grade import client as raw
from coursetools.grade.client import FORM, Reply, get_request

from .waiting import PATIENCE

PASSWORD = "correct horse battery"


def new_name():
    """A user name that no other test has, so that tests can share a database."""
    return "u" + uuid.uuid4().hex[:12]


class Client:
    """Python's http.client, with a new connection for each request and one cookie."""

    def __init__(self, port, host="127.0.0.1", token=None, source=None):
        self.host, self.port, self.token = host, port, token
        self.options = {"timeout": PATIENCE, "source_address": source and (source, 0)}

    def open(self):
        return http.client.HTTPConnection(self.host, self.port, **self.options)

    def request(self, method, path, body=None, headers=None):
        cookie = {"Cookie": f"session={self.token}"} if self.token else {}
        connection = self.open()
        try:
            connection.request(method, path, body, cookie | (headers or {}))
            response = connection.getresponse()
            reply = Reply(response.status, response.headers, response.read())
        finally:
            connection.close()
        cookies = http.cookies.SimpleCookie(reply.headers.get("Set-Cookie", ""))
        if "session" in cookies:
            self.token = cookies["session"].value
        return reply

    def get(self, path, headers=None):
        return self.request("GET", path, None, headers)

    def put(self, path, body, headers=None):
        return self.request("PUT", path, body, headers)

    def submit(self, path, name, password=PASSWORD, headers=None):
        body = urlencode({"username": name, "password": password})
        return self.request("POST", path, body, {"Content-Type": FORM} | (headers or {}))

    def register(self, name, password=PASSWORD, headers=None):
        return self.submit("/register", name, password, headers)

    def login(self, name, password=PASSWORD, headers=None):
        return self.submit("/login", name, password, headers)

    def logout(self):
        return self.request("POST", "/logout")

    def sign_up(self):
        """Becomes a new user, whose name is then self.name."""
        self.name = new_name()
        assert self.register(self.name).redirect == (303, "/welcome")
        return self

    def head_of(self, method, path, *fields):
        """The bytes that start a request by this user, to send on a Connection."""
        return get_request(path, f"Cookie: session={self.token}", *fields, method=method)


def form_request(path, name, password=PASSWORD, *fields):
    return raw.form_request(path, name, password, *fields)


def assert_framed(reply):
    """HTTP allows other forms too, but our server always uses this one."""
    assert reply.version == "HTTP/1.1"
    has_body = reply.status >= 200 and reply.status not in (204, 304)
    assert "Content-Length" in reply.headers or not has_body


class Connection(raw.Connection):
    """One TCP connection, for tests in which the bytes or their timing matter."""

    def __init__(self, port):
        super().__init__(socket.create_connection(("127.0.0.1", port), PATIENCE))

    def read_head(self):
        head = super().read_head()
        assert head.version == "HTTP/1.1"
        return head

    def read_reply(self):
        reply = super().read_reply()
        assert_framed(reply)
        return reply
