"""What protects someone who starts the server without reading about it."""

import re

import pytest
from harness import new_name, wait_until

WRONG = "not the password"


def test_server_listens_on_loopback_and_says_how_to_widen_that(default_server):
    listening = rf"(\w+):{default_server.port:04X} 0+:0000 0A"
    assert re.findall(listening, default_server.proc("net/tcp")) == ["0100007F"]
    assert "--host" in default_server.stdout


@pytest.mark.parametrize("flags", [[], ["--upload-dir", "up", "--log-dir", "log"]],
                         ids=["data-dir", "own-folders"])
def test_private_folders_under_the_root_are_never_served(start, tmp_path, flags):
    server = start("--root", tmp_path, *flags, cwd=tmp_path)
    user = server.client().sign_up()
    user.put("/files/diary.txt", b"mine")
    server.get("/")
    [upload] = tmp_path.rglob("diary.txt")
    logs = wait_until(lambda: list(tmp_path.rglob("20*.log")), "there is a log")
    (tmp_path / "link").symlink_to(upload.parent.relative_to(tmp_path))
    (tmp_path / "public.txt").write_text("public")

    assert server.get("/public.txt").status == 200
    for file in [upload, tmp_path / "link/diary.txt", *logs,
                 server.database.folder / "server.pid"]:
        file.chmod(0o644)  # So that it is not the file's mode that protects it.
        assert user.get(f"/{file.relative_to(tmp_path)}").status in (403, 404), file


def test_private_database_is_closed_to_other_users(database):
    assert database.folder.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("path", ["/login", "/register", "/welcome", "/files"])
def test_account_page_is_not_cached(default_server, path):
    reply = default_server.client().sign_up().get(path)
    assert "no-store" in reply.headers["Cache-Control"]


def test_download_is_not_kept_by_shared_caches(default_server):
    user = default_server.client().sign_up()
    user.put("/files/a", b"mine")
    assert user.get("/files/a").headers.get_all("Cache-Control") == ["no-store"]


def cookie_attributes(server):
    cookie = server.client().register(new_name()).headers["Set-Cookie"]
    return set(cookie.lower().split("; ")[1:])


def test_cookie_is_hidden_from_scripts_and_other_sites(default_server):
    attributes = cookie_attributes(default_server)
    assert "httponly" in attributes and "secure" not in attributes
    assert attributes & {"samesite=lax", "samesite=strict"}


def test_secure_cookies_flag_marks_the_cookie(start, database):
    server = start("--db-socket", database.socket, "--secure-cookies")
    assert "secure" in cookie_attributes(server)


def miss(client, name, times, headers=None):
    for _ in range(times):
        assert client.login(name, WRONG, headers).status == 403


def test_ten_misses_lock_one_name_for_one_address(default_server):
    user, other = default_server.client().sign_up(), default_server.client().sign_up()
    miss(user, user.name, 9)
    miss(user, user.name.upper(), 1)
    refusal = user.login(user.name)
    assert refusal.status == 429 and refusal.headers["Retry-After"]
    assert other.login(other.name).status == 303
    assert default_server.client(source="127.0.0.2").login(user.name).status == 303


def test_nine_misses_do_not_lock(default_server):
    user = default_server.client().sign_up()
    miss(user, user.name, 9)
    assert user.login(user.name).status == 303


def test_forwarded_address_counts_only_from_the_trusted_proxy(start, database):
    server = start("--db-socket", database.socket, "--trusted-proxy", "127.0.0.2")
    name = server.client().sign_up().name
    first, second = {"X-Forwarded-For": "127.0.0.8"}, {"X-Forwarded-For": "127.0.0.9"}

    proxy = server.client(source="127.0.0.2")
    miss(proxy, name, 10, first)
    forged = {"X-Forwarded-For": "127.0.0.9, 127.0.0.8"}  # The proxy adds the last one.
    assert proxy.login(name, headers=forged).status == 429
    assert proxy.login(name, headers=second).status == 303

    miss(server.client(), name, 10, first)
    assert server.client().login(name, headers=second).status == 429


def test_unknown_name_costs_a_password_hash_too(default_server):
    def cpu_time_of_misses(name):
        before = default_server.cpu_seconds()
        miss(default_server.client(), name, 8)
        return default_server.cpu_seconds() - before

    known = cpu_time_of_misses(default_server.client().sign_up().name)
    assert cpu_time_of_misses(new_name()) > known / 4


@pytest.mark.parametrize("path", ["/", "/picture", "/video", "/_/style.css"])
def test_bundled_site_is_served(default_server, path):
    assert default_server.get(path).status == 200


@pytest.mark.parametrize("path", ["/login", "/register", "/_/style.css", "/_/files.js"])
def test_account_pages_work_with_any_root(server, path):
    assert server.get(path).status == 200
