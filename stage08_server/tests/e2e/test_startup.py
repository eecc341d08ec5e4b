"""Flags, and each reason for which the server refuses to start."""

import re
import socket

import pytest
from harness import failed_start, get_request, new_name, wait_until
from harness.programs import reserved_port
from harness.server import Process

FLAGS = """config host port root data-dir model threads listen-trigger conn-trigger
    file-io idle-timeout header-timeout keep-alive-max shutdown-grace db-host db-port
    db-socket db-user db-name db-pool no-db log-level log-dir log-max-lines log-queue
    upload-dir max-upload secure-cookies trusted-proxy db-tls-ca allowed-host""".split()


def test_help_lists_every_flag():
    run = Process(["--help"])
    assert run.wait() == 0
    assert [flag for flag in FLAGS if f"--{flag}" not in run.stdout] == []


def test_version_is_one_line():
    run = Process(["--version"])
    assert run.wait() == 0
    assert re.fullmatch(r".*\d+\.\d+.*\n", run.stdout)


@pytest.mark.parametrize("flag, value", [
    ("--colour", "red"), ("--db-password", "secret"), ("--port", "65536"),
    ("--port", "-1"), ("--port", "http"), ("--model", "fast"), ("--threads", "0"),
    ("--threads", "-1"), ("--conn-trigger", "edge"), ("--file-io", "read"),
    ("--idle-timeout", "-1"), ("--idle-timeout", "nan"), ("--db-pool", "0"),
    ("--log-level", "loud"), ("--log-max-lines", "0"), ("--max-upload", "-1"),
    ("--trusted-proxy", "1.2.3.4.5"), ("--db-tls-ca", "missing.pem"),
    ("--db-tls-ca", __file__), ("--allowed-host", "http://a.example"),
])
def test_bad_flag_is_named(tmp_path, flag, value):
    assert flag[2:] in failed_start(tmp_path, flag, value)


def test_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        message = failed_start(tmp_path, "--port", port)
    assert str(port) in message and "--port" in message


def test_port_taken_by_another_copy_is_named(tmp_path, server, mode):
    assert str(server.port) in failed_start(tmp_path, *mode, "--port", server.port)
    assert server.get("/hello.txt").status == 200


def test_port_can_be_used_again_at_once(start):
    with start("--no-db") as first:
        first.ask(get_request("/", "Connection: close"))
    assert start("--no-db", "--port", first.port).get("/").status == 200


def test_data_folder_in_use_is_refused(database):
    data_dir = database.folder.parent
    run = Process(["--port", 0, "--data-dir", data_dir])
    assert run.wait() > 0
    assert "--data-dir" in run.stderr
    assert database.query("SELECT 1") == [["1"]]


@pytest.mark.parametrize("name", ["missing", "hello.txt"])
def test_root_that_is_no_folder_is_named(tmp_path, root, name):
    assert str(root / name) in failed_start(tmp_path, "--root", root / name)


@pytest.mark.parametrize("flag", ["--log-dir", "--upload-dir"])
def test_folder_that_cannot_be_made_is_named(tmp_path, root, flag):
    assert "hello.txt" in failed_start(tmp_path, flag, root / "hello.txt" / "below")


def test_database_that_refuses_tcp_is_named(tmp_path):
    with reserved_port() as port:
        message = failed_start(tmp_path, "--db-host", "127.0.0.1", "--db-port", port)
    assert "127.0.0.1" in message and "--db-" in message


def test_database_socket_that_is_missing_is_named(tmp_path):
    assert "none.sock" in failed_start(tmp_path, "--db-socket", tmp_path / "none.sock")


def test_newer_schema_is_refused_and_left_untouched(tmp_path, database):
    name = new_name()
    database.query(f"CREATE DATABASE {name}; USE {name};"
                   "CREATE TABLE schema_version (version INT PRIMARY KEY);"
                   "INSERT INTO schema_version VALUES (999)")
    message = failed_start(tmp_path, "--db-socket", database.socket, "--db-name", name)
    assert "999" in message
    assert database.query("SHOW TABLES", name) == [["schema_version"]]
    assert database.query("SELECT version FROM schema_version", name) == [["999"]]


def test_private_database_stops_when_its_schema_is_refused(start):
    with start() as server:
        server.database.query("UPDATE schema_version SET version = 999")
    assert "999" in failed_start(server.data_dir)


def test_no_db_serves_files_and_has_no_accounts(start, root):
    server = start("--no-db", "--root", root)
    assert server.get("/hello.txt").status == 200
    assert server.get("/login").status == 404
    assert not server.database.folder.exists()


def test_data_folder_follows_xdg_data_home(start, tmp_path):
    env = {"XDG_DATA_HOME": str(tmp_path)}
    start("--port", 0, "--no-db", data_dir=None, env=env).get("/")
    wait_until(lambda: list(tmp_path.glob("webserver/logs/*.log")), "there is a log")


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.skipif(not has_ipv6(), reason="this machine has no IPv6 loopback")
def test_host_may_be_ipv6(start):
    server = start("--no-db", "--host", "::1")
    assert server.url.startswith("http://[::1]:")
    assert server.client(host="::1").get("/").status == 200


@pytest.mark.parametrize("flags, lines", [
    ([], 3), (["--log-queue", 0], 3), (["--log-max-lines", 1], 3),
    (["--log-level", "warn"], 0), (["--log-level", "off"], 0),
])
def test_log_has_one_line_per_request_at_info(start, root, flags, lines):
    with start("--no-db", "--root", root, *flags) as server:
        for _ in range(3):
            server.get("/hello.txt")
    assert server.log().count("/hello.txt") == lines
