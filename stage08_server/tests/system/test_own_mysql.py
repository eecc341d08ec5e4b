"""--db-host with a password and TLS, against the first database server on PATH."""

from contextlib import contextmanager

import pytest
from harness import failed_start, new_name
from harness.database import server_program
from harness.programs import listening, reserved_port, run

PASSWORD = "p#ss w\"rd;密"
ENV = {"WEBSERVER_DB_PASSWORD": PASSWORD}
SET_UP = f"""\
SET NAMES utf8mb4;
CREATE USER 'site'@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';
CREATE DATABASE webserver CHARACTER SET utf8mb4;
GRANT CREATE, REFERENCES, SELECT, INSERT, DELETE ON webserver.* TO 'site'@'127.0.0.1';
"""


@contextmanager
def database_server(folder, *more_flags):
    """Gives the flags that reach a server which checks passwords."""
    program = server_program()
    (folder / "set-up.sql").write_text(SET_UP)
    flags = ["--no-defaults", f"--datadir={folder}/data", f"--user={folder.owner()}"]
    if program.name == "mariadbd":
        flags.append("--innodb-log-file-size=4M")
        run("mariadb-install-db", *flags, "--skip-test-db", "--skip-name-resolve")
    else:
        flags.append("--mysqlx=OFF")
        run(program, *flags, "--initialize-insecure")
    with reserved_port() as port, listening(
            port, program, *flags, "--bind-address=127.0.0.1", f"--port={port}",
            f"--socket={folder}/socket", "--skip-name-resolve",
            f"--init-file={folder}/set-up.sql", *more_flags):
        yield "--db-port", port, "--db-user", "site"


@pytest.fixture(scope="module")
def mysql(tmp_path_factory):
    """A server that offers no TLS."""
    no_tls = "--skip-ssl" if server_program().name == "mariadbd" else "--tls-version="
    with database_server(tmp_path_factory.mktemp("mysql"), no_tls) as flags:
        yield "--db-host", "127.0.0.1", *flags


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """ca.pem has signed server.pem, which is for localhost. other.pem has not."""
    folder = tmp_path_factory.mktemp("certificates")

    def make(name, *flags):
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes",
            "-subj", f"/CN={name}", "-keyout", folder / f"{name}.key",
            "-out", folder / f"{name}.pem", *flags)

    make("ca")
    make("other")
    make("server", "-CA", folder / "ca.pem", "-CAkey", folder / "ca.key",
         "-addext", "subjectAltName=DNS:localhost")
    return folder


@pytest.fixture(scope="module")
def tls_only(tmp_path_factory, certificates):
    """A server that refuses every client without TLS. The flags lack --db-host."""
    with database_server(tmp_path_factory.mktemp("tls"), "--require-secure-transport=ON",
                         f"--ssl-cert={certificates}/server.pem",
                         f"--ssl-key={certificates}/server.key") as flags:
        yield flags


def test_accounts_work_with_the_password_in_the_environment(start, mysql):
    server = start(*mysql, "--log-level", "debug", env=ENV)
    client, name = server.client(), "张三🦀" + new_name()
    assert client.register(name).status == 303
    assert client.register(name.upper()).status == 409
    assert client.logout().status == 303
    assert client.login(name).status == 303
    assert name in client.get("/welcome").text
    assert client.put("/files/a", b"a").status == 201
    server.stop()
    assert PASSWORD not in server.log() + server.stdout + server.stderr
    assert not server.database.folder.exists(), "no private database is started"


def test_password_may_be_in_the_config_file(start, mysql, tmp_path):
    (tmp_path / "server.toml").write_text(f"db-password = '{PASSWORD}'\n")
    user = start(*mysql, "--config", tmp_path / "server.toml").client().sign_up()
    assert user.name in user.get("/welcome").text


def test_wrong_password_is_refused_with_the_fix(mysql, tmp_path):
    message = failed_start(tmp_path, *mysql, env={"WEBSERVER_DB_PASSWORD": "mistyped"})
    assert "Access denied" in message and "WEBSERVER_DB_PASSWORD" in message
    assert "mistyped" not in message


def test_database_that_the_user_may_not_use_is_named(mysql, tmp_path):
    assert "elsewhere" in failed_start(tmp_path, *mysql, "--db-name", "elsewhere",
                                       env=ENV)


def test_tls_is_used_where_the_database_offers_it(start, tls_only):
    start("--db-host", "127.0.0.1", *tls_only, env=ENV).client().sign_up()


def test_certificate_is_accepted_with_its_ca_and_name(start, tls_only, certificates):
    server = start("--db-host", "localhost", "--db-tls-ca", certificates / "ca.pem",
                   *tls_only, env=ENV)
    server.client().sign_up()


# 127.1 is short for 127.0.0.1: the same server, under a name that its certificate lacks.
@pytest.mark.parametrize("host, ca", [("localhost", "other.pem"), ("127.1", "ca.pem")])
def test_certificate_of_another_ca_or_name_is_refused(tls_only, certificates, tmp_path,
                                                      host, ca):
    message = failed_start(tmp_path, "--db-host", host, "--db-tls-ca", certificates / ca,
                           *tls_only, env=ENV)
    assert "SSL" in message and "--db-tls-ca" in message


def test_database_without_tls_is_refused_when_a_ca_is_given(mysql, certificates,
                                                            tmp_path):
    assert "SSL is required" in failed_start(tmp_path, *mysql, "--db-tls-ca",
                                             certificates / "ca.pem", env=ENV)
