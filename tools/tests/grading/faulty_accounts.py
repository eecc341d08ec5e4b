"""The test server's accounts. Each query is one run of the database's own client."""

import hashlib
import html
import os
import secrets
import shutil
import subprocess
from urllib.parse import parse_qsl, unquote

from fault import fault
from faulty_messages import page


class Accounts:
    PATHS = ("/register", "/login", "/welcome", "/logout")

    def __init__(self, socket):
        self.socket, self.logins, self.last_user = socket, {}, None
        self.first_socket = self.socket_identity()
        self.table = f"users{os.getpid()}" if fault("registration-race") else "users"
        self.pepper = secrets.token_hex(8) if fault("server-restart") else ""
        key = "" if fault("registration-race") else "UNIQUE"
        self.query(f"CREATE TABLE IF NOT EXISTS {self.table} "
                   f"(name VARBINARY(255) {key}, salt TEXT, hash TEXT)")

    def socket_identity(self):
        return os.stat(self.socket).st_mtime_ns

    def query(self, sql):
        """The words of the result, or None for a duplicate key."""
        if fault("database-restart") and self.socket_identity() != self.first_socket:
            raise OSError("the connection to the database has died")
        client = shutil.which("mariadb") or "mysql"
        done = subprocess.run([client, "--no-defaults", f"--socket={self.socket}", "-BN",
                               "--user=root", "webserver", "-e", sql],
                              capture_output=True, text=True)
        if "1062" in done.stderr.partition(" at line")[0][-20:]:
            return None
        if done.returncode:
            raise OSError(done.stderr)
        return done.stdout.split()

    def hash(self, password, salt):
        if fault("stored-password"):
            salt = ""
        if fault("wrong-password"):
            password = password[:8]
        return hashlib.sha256((self.pepper + salt + password).encode()).hexdigest()

    def reply(self, request):
        text = request.body.decode()
        form = dict(parse_qsl(unquote(text) if fault("form-decoding") else text))
        name, password = form.get("username", ""), form.get("password", "")
        literal = f"'{name}'" if fault("sql-injection") else f"x'{name.encode().hex()}'"
        token = request.fields.get("cookie", "").partition("token=")[2]
        try:
            if request.target == "/register":
                return self.register(literal, password)
            if request.target == "/login":
                return self.log_in(name, literal, password)
        except OSError:
            return page(503)
        if request.target == "/logout":
            if not fault("logout"):
                self.logins.pop(token, None)
            return page(303, b"", "Location: /", "Set-Cookie: token=; Max-Age=0")
        user = token if fault("forged-cookie") else self.logins.get(token)
        if not user:
            return page(403)
        user = self.last_user if fault("login") else user
        shown = user if fault("markup-in-name") else html.escape(user)
        return page(200, shown.encode(), "Content-Type: text/html")

    def register(self, literal, password):
        salt = secrets.token_hex(8)
        verb = "REPLACE" if fault("name-taken") else "INSERT"
        sql = (f"{verb} INTO {self.table} "
               f"VALUES ({literal}, '{salt}', '{self.hash(password, salt)}')")
        if fault("register"):
            sql = "START TRANSACTION; " + sql
        if fault("registration-race") and self.find(literal) or self.query(sql) is None:
            return page(409)
        return page(303, b"", "Location: /login")

    def find(self, literal):
        return self.query(f"SELECT salt, hash FROM {self.table} WHERE name = {literal}")

    def log_in(self, name, literal, password):
        row = self.find(literal)
        if not row or self.hash(password, row[0]) != row[1]:
            return page(403)
        token = name if fault("forged-cookie") else secrets.token_hex(16)
        self.logins[token] = self.last_user = name
        return page(303, b"", "Location: /welcome", f"Set-Cookie: token={token}")
