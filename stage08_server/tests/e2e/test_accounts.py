"""Registering, logging in and logging out."""

import html
import re
import time
from contextlib import ExitStack
from urllib.parse import quote

import pytest
from harness import PASSWORD, form_request, new_name

BROWSER = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}


def greeting(client):
    reply = client.get("/welcome")
    assert reply.status == 200
    return html.unescape(reply.text)


@pytest.mark.parametrize("text", ["'\"%+&=#\\", "a b  c", "张三", "🦀🚀", "%41&amp;"])
def test_any_text_can_be_a_name_and_a_password(server, text):
    name, password = text + new_name(), f" {text} password "
    assert server.client().register(name, password).status == 303
    client = server.client()
    assert client.login(name, password).status == 303
    assert name in greeting(client)


@pytest.mark.parametrize("first, second", [
    ("Alice{}", "alice{}"), ("Alice{}", " alice{} "), ("\u00e9{}", "e\u0301{}"),
    ("e\u0301{}", "\u00e9{}"),
])
def test_spellings_of_a_name_are_one_account_shown_as_first_typed(server, first, second):
    suffix = new_name()
    first, second = first.format(suffix), second.format(suffix)
    assert server.client().register(first).status == 303
    client = server.client()
    assert client.register(second).status == 409
    assert client.login(second).status == 303
    assert first in greeting(client)


def test_names_that_differ_in_an_emoji_are_two_accounts(default_server):
    suffix = new_name()
    for emoji in "🦀🚀":
        assert default_server.client().register(emoji + suffix).status == 303


@pytest.mark.parametrize("name", [b"a\xffb", b"a\xed\xa0\x80", "a\nb", "a\0b", "a\x85b"])
def test_invalid_utf_8_or_a_control_character_in_a_name_gets_422(server, name):
    assert server.client().register(name).status == 422


@pytest.mark.parametrize("name, status", [
    ("", 422), ("   ", 422), ("q", 303), ("n" * 32, 303), ("n" * 33, 422),
    ("名" * 32, 303), ("名" * 33, 422), ("🦀" * 32, 303), ("\ufdfa" * 32, 303),
], ids=lambda value: f"{value[:1]}x{len(value)}" if isinstance(value, str) else None)
def test_name_has_1_to_32_characters(default_server, name, status):
    assert default_server.client().register(name).status == status


@pytest.mark.parametrize("letter, count, status", [
    ("p", 7, 422), ("p", 8, 303), ("p", 256, 303), ("p", 257, 422),
    ("密", 7, 422), ("🦀", 256, 303),
])
def test_password_has_8_to_256_characters(default_server, letter, count, status):
    reply = default_server.client().register(new_name(), letter * count)
    assert reply.status == status
    assert status == 303 or "needs 8 to 256 characters" in reply.text


def test_name_with_an_unassigned_code_point_is_refused_with_the_cause(default_server):
    reply = default_server.client().register("a\U00040000")
    assert reply.status == 422 and "does not know" in reply.text


def test_last_byte_of_a_long_password_counts(default_server):
    client, name = default_server.client(), new_name()
    assert client.register(name, "p" * 255 + "a").status == 303
    assert client.login(name, "p" * 255 + "b").status == 403


def test_markup_in_a_name_is_shown_as_text(server):
    client, name = server.client(), "<b>x</b>" + new_name()
    assert client.register(name).status == 303
    assert "<b>x</b>" not in client.get("/welcome").text
    assert name in greeting(client)
    assert len(server.wait_for_log(name)) == 1


@pytest.mark.parametrize("path, status", [("/register", 422), ("/login", 403)])
def test_refused_form_comes_back_with_the_name_only(default_server, path, status):
    name = '"><i>' + new_name()
    reply = default_server.client().submit(path, name, "tiny-pw")
    assert reply.status == status
    assert "<form" in reply.text and name in html.unescape(reply.text)
    assert name not in reply.text, "the name must be escaped"
    assert "tiny-pw" not in reply.text


def test_unknown_name_and_wrong_password_get_the_same_reply(default_server):
    known, unknown = default_server.client().sign_up().name, new_name()
    first, second = [default_server.client().login(name, "not the password")
                     for name in (known, unknown)]
    assert first.status == second.status == 403
    assert first.text.replace(known, unknown) == second.text


def send_together(server, requests, stack):
    connections = [stack.enter_context(server.connect()) for _ in requests]
    for connection, request in zip(connections, requests):
        connection.send(request)
    return connections


def test_one_of_eight_simultaneous_registrations_wins(server):
    requests = [form_request("/register", new_name())] * 8
    with ExitStack() as stack:
        replies = [c.read_reply() for c in send_together(server, requests, stack)]
    assert sorted(reply.status for reply in replies) == [303] + [409] * 7


def test_forty_waiting_logins_do_not_hold_up_a_file(server, user, database):
    requests = [form_request("/login", user.name)] * 40
    with ExitStack() as stack:
        with database.stalled():
            connections = send_together(server, requests, stack)
            database.wait_for_stalled_query()
            assert [server.get("/hello.txt").status for _ in range(4)] == [200] * 4
        assert [c.read_reply().status for c in connections] == [303] * 40


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:1", "null"])
def test_post_or_put_from_another_site_gets_403(user, origin):
    fields = {"Origin": origin}
    assert user.login(user.name, headers=fields).status == 403
    assert user.request("POST", "/logout", None, fields).status == 403
    assert user.put("/files/a", b"a", fields).status == 403
    assert user.get("/files/a").status == 404


def test_post_from_this_site_is_accepted(server, user):
    assert user.login(user.name, headers={"Origin": server.url[:-1]}).status == 303


def test_no_password_or_token_reaches_the_debug_log(server, user):
    user.login(user.name, "mistyped-password")
    user.get("/welcome")
    token = user.token
    user.logout()
    server.get(f"/last-{user.name}")
    server.wait_for_log(f"/last-{user.name}")
    written = server.log() + server.stdout + server.stderr
    for secret in [token, PASSWORD.split()[-1], "mistyped"]:
        assert secret not in written


def test_database_holds_only_hashes(default_server, database):
    user = default_server.client().sign_up()
    [account] = [row for row in database.query("SELECT * FROM accounts")
                 if user.name in row]
    assert any(value.startswith("$argon2id$") for value in account)
    assert PASSWORD not in "".join(account)
    stored = database.query("SELECT HEX(token_hash) FROM logins")
    assert stored
    assert [user.token.upper()] not in stored
    assert [user.token.encode().hex().upper()] not in stored


def test_logout_ends_that_login_even_for_a_copy_of_its_cookie(server, user):
    copy, other_device = server.client(token=user.token), server.client()
    other_device.login(user.name)
    assert user.logout().redirect == (303, "/")
    assert copy.get("/welcome").redirect == (303, "/login")
    assert user.name in greeting(other_device)


@pytest.mark.parametrize("token", [None, "0" * 64, "x", "' OR 1=1 --"])
def test_welcome_without_a_login_leads_to_the_form(default_server, token):
    assert default_server.client(token=token).get("/welcome").redirect == (303, "/login")


def test_login_cookie_is_found_among_others(default_server):
    user = default_server.client().sign_up()
    cookies = f"xsession=1; session={user.token}; theme=dark"
    assert default_server.get("/welcome", {"Cookie": cookies}).status == 200


@pytest.mark.parametrize("cookies", [
    "session=theirs; session={}", "session={}; session=theirs", "session=; session={}",
    f"session={'a' * 32}; " * 20 + "session={}",
], ids=["first", "last", "empty", "many that look like ours"])
def test_another_programs_session_cookie_does_not_hide_ours(default_server, cookies):
    user, browser = default_server.client().sign_up(), default_server.client()
    fields = {"Cookie": cookies.format(user.token)}
    assert browser.get("/files", fields).status == 200
    assert browser.request("POST", "/logout", None, fields).status == 303
    assert user.get("/files").status == 403


def test_a_browser_that_sends_the_register_form_twice_is_logged_in(default_server):
    name, client = default_server.client().sign_up().name, default_server.client()
    assert client.register(name, "another password", BROWSER).status == 409
    assert client.register(name).status == 409, "a program is always told"
    assert client.register(name, headers=BROWSER).redirect == (303, "/welcome")
    assert name in greeting(client)


def test_the_register_form_gives_no_extra_guesses(default_server):
    name, client = default_server.client().sign_up().name, default_server.client()
    for _ in range(10):
        assert client.login(name, "a wrong guess").status == 403
    assert client.register(name, headers=BROWSER).status == 409


@pytest.mark.parametrize("page", ["/files", "/files/a%20b%3F%25.txt?x=1&y=%2F"])
def test_without_a_login_a_browser_gets_the_form_and_then_its_page(default_server, page):
    name, client = default_server.client().sign_up().name, default_server.client()
    assert client.get(page, {"Accept": "*/*"}).status == 403
    assert client.request("DELETE", "/files/a", None, BROWSER).status == 403
    status, form = client.get(page, BROWSER).redirect
    assert status == 303
    assert f'action="{form}"' in client.submit(form, name, "a wrong guess").text
    assert client.submit(form, name).redirect == (303, page)


@pytest.mark.parametrize("target", [
    "http://other.example/", "//other.example", "/\\other.example", "/\t/other.example",
    "javascript:alert(1)", "/\r\nSet-Cookie: a=b", "", "/" + "a" * 3000,
], ids=lambda target: target[:20])
def test_the_login_form_never_leads_to_another_site(default_server, target):
    form = "/register?next=" + quote(target, safe="")
    assert default_server.client().submit(form, new_name()).redirect == (303, "/welcome")


def test_pages_and_static_files_do_not_wait_for_the_database(default_server, database):
    user = default_server.client().sign_up()
    with database.stalled():
        for path in ["/", "/picture", "/event-loop.jpg", "/login", "/_/layout.js"]:
            assert user.get(path).status == 200
        assert user.get("/missing").status == 404


@pytest.mark.parametrize("has_accounts", [False, True])
@pytest.mark.parametrize("has_root", [False, True])
def test_no_page_has_a_dead_link(start, database, root, has_accounts, has_root):
    flags = ["--db-socket", database.socket] if has_accounts else ["--no-db"]
    client = start(*flags, *(["--root", root] if has_root else [])).client()
    if has_accounts:
        client.sign_up()
    pages, seen = [client.get("/missing")], set()
    while pages:
        for link in set(re.findall(r'(?:href|src)="(/[^"]*)"', pages.pop().text)) - seen:
            seen.add(link)
            reply = client.get(link)
            assert reply.status == 200, link
            if reply.headers["Content-Type"].startswith("text/html"):
                pages.append(reply)
    assert ("/files" in seen, "/video" in seen) == (has_accounts, not has_root)


@pytest.mark.parametrize("page", ["/picture", "/video"])
def test_the_bundled_pages_also_have_an_html_address(default_server, page):
    assert default_server.get(page + ".html").body == default_server.get(page).body


def test_login_expires(start, database):
    name = new_name()  # A database of its own, since this changes every login in it.
    user = start("--db-socket", database.socket, "--db-name", name).client().sign_up()
    now = int(time.time())
    [[expires_at]] = database.query("SELECT expires_at FROM logins", name)
    assert now < int(expires_at) < now + 366 * 86400

    database.query(f"UPDATE logins SET expires_at = {now + 600}", name)
    assert user.get("/welcome").status == 200
    database.query(f"UPDATE logins SET expires_at = {now - 1}", name)
    assert user.get("/welcome").redirect == (303, "/login")
    assert user.put("/files/a", b"a").status == 403
