"""PUT, GET and DELETE on /files/NAME."""

import fcntl
import html
import os
from urllib.parse import quote

import pytest
from harness import get_request, wait_until
from harness.programs import run
from harness.site import BIG

CONTENT = BIG[:3_000_000]  # More than a body that is held in memory may have.


def stored(server):
    """Every file in the upload folder."""
    return {path for path in (server.data_dir / "uploads").rglob("*") if path.is_file()}


def is_writing(server):
    return any("/uploads/" in name and name.endswith("(deleted)")
               for name in server.descriptors())


def begin_upload(server, user, path, *fields):
    connection = server.connect()
    connection.send(user.head_of("PUT", path, f"Content-Length: {len(CONTENT)}", *fields))
    connection.send(CONTENT[:-1])
    wait_until(lambda: is_writing(server), "the upload has begun")
    return connection


def test_file_is_created_replaced_and_deleted(user):
    assert user.put("/files/a.bin", b"first").status == 201
    assert user.put("/files/a.bin", CONTENT).status == 204
    assert user.get("/files/a.bin").body == CONTENT
    assert "a.bin" in user.get("/files").text
    assert user.request("DELETE", "/files/a.bin").status == 204
    assert user.get("/files/a.bin").status == 404
    assert user.request("DELETE", "/files/a.bin").status == 404
    assert "a.bin" not in user.get("/files").text


@pytest.mark.parametrize("exists", [False, True])
def test_conditional_upload_keeps_a_file_that_changed_meanwhile(server, user, exists):
    condition = "If-None-Match: *"
    if exists:
        user.put("/files/a", b"first")
        condition = "If-Match: " + user.get("/files/a").headers["ETag"]
    with begin_upload(server, user, "/files/a", condition) as slow:
        user.put("/files/a", b"meanwhile")
        slow.send(CONTENT[-1:])
        assert slow.read_reply().status == 412
    assert user.get("/files/a").body == b"meanwhile"


def test_empty_file_is_stored(user):
    assert user.put("/files/empty", b"").status == 201
    reply = user.get("/files/empty")
    assert (reply.status, reply.body) == (200, b"")


def test_chunked_body_is_stored(user):
    chunks = (CONTENT[i:i + 70_001] for i in range(0, len(CONTENT), 70_001))
    assert user.put("/files/a", chunks).status == 201
    assert user.get("/files/a").body == CONTENT


def test_request_pipelined_behind_an_upload_sees_it(server, user):
    with server.connect() as connection:
        connection.send(user.head_of("PUT", "/files/a", "Content-Length: 5") + b"hello"
                        + user.head_of("GET", "/files/a"))
        assert connection.read_reply().status == 201
        assert connection.read_reply().body == b"hello"


def test_curl_uploads_and_wget_downloads(server, user, root):
    cookie, url = f"Cookie: session={user.token}", server.url + "files/"
    run("curl", "-fsS", "-H", cookie, "-T", root / "big.bin", url)
    assert run("wget", "-qO-", "--header", cookie, url + "big.bin") == BIG


@pytest.mark.parametrize("name", [
    "my file.txt", "中文 🦀.txt", "it's \"quoted\"", "100%.txt", "%41", "<img src=x>",
    "a+b&c=d#e?f;g", "back\\slash", "n" * 255,
], ids=lambda name: name[:16])
def test_name_comes_back_as_typed(default_server, name):
    user, path = default_server.client().sign_up(), "/files/" + quote(name, safe="")
    assert user.put(path, b"mine").status == 201
    listing = user.get("/files").text
    assert name in html.unescape(listing) and "<img src=x>" not in listing
    download = user.get(path)
    assert download.body == b"mine"
    assert name in saved_names(download)


def saved_names(reply):
    """The `filename` and `filename*` of Content-Disposition, decoded."""
    pairs = reply.headers.get_params(header="Content-Disposition")
    return [value[2].encode("latin-1").decode() if isinstance(value, tuple) else value
            for key, value in pairs if key == "filename"]


@pytest.mark.parametrize("name", [
    "..", "%2e%2e", "../x", "..%2Fx", "a/b", "a%2Fb", "a%00b", "a%0Ab", "%FF", "n" * 256,
], ids=lambda name: name[:16])
def test_bad_name_is_refused_and_nothing_is_written(default_server, name):
    user, before = default_server.client().sign_up(), stored(default_server)
    assert 400 <= user.put("/files/" + name, b"x").status < 500
    assert stored(default_server) == before


def test_users_do_not_see_each_others_files(server, user):
    before = stored(server)
    user.put("/files/diary.txt", b"mine")
    [file] = stored(server) - before
    other = server.client().sign_up()
    assert "diary.txt" not in other.get("/files").text
    for path in ["diary.txt", f"..%2F{file.parent.name}%2Fdiary.txt"]:
        assert 400 <= other.get("/files/" + path).status < 500
        assert 400 <= other.request("DELETE", "/files/" + path).status < 500
    assert other.put("/files/diary.txt", b"theirs").status == 201
    assert user.get("/files/diary.txt").body == b"mine"


@pytest.mark.parametrize("method, path", [
    ("GET", "/files"), ("GET", "/files/a"), ("PUT", "/files/a"), ("DELETE", "/files/a"),
])
def test_files_need_a_login(default_server, method, path):
    assert default_server.client().request(method, path).status == 403


def test_download_is_an_attachment_that_never_runs(user):
    user.put("/files/page.html", b"<script>alert(1)</script>")
    headers = user.get("/files/page.html").headers
    assert headers.get_content_disposition() == "attachment"
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("name, saved", [
    ("a b.txt", "a b.txt"), ("年度 报告 100%.txt", "年度 报告 100%.txt"), ("a%20b", "a%20b"),
    ("it's; filename=x", "it's; filename=x"), ('say "hi" a\\b', "say _hi_ a_b"),
])
def test_curl_saves_a_download_under_its_name(default_server, tmp_path, name, saved):
    user, path = default_server.client().sign_up(), "files/" + quote(name, safe="")
    user.put("/" + path, b"mine")
    run("curl", "-fsS", "-H", f"Cookie: session={user.token}", "--output-dir", tmp_path,
        "-OJ", default_server.url + path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {saved: "mine"}


def test_request_from_another_accounts_page_changes_nothing(default_server):
    user = default_server.client().sign_up()
    assert user.put("/files/a", b"mine", {"X-Account": user.name}).status == 201
    for method, path in [("PUT", "/files/a"), ("DELETE", "/files/a"),
                         ("GET", "/files?exists=a")]:
        reply = user.request(method, path, None, {"X-Account": "someone"})
        assert reply.status == 409 and user.name in reply.text
    assert user.get("/files/a").body == b"mine"


def test_conditional_delete_waits_for_the_lock_and_keeps_a_newer_file(server, user):
    before = stored(server)
    user.put("/files/a", b"old")
    [file] = stored(server) - before
    condition = "If-Match: " + user.get("/files/a").headers["ETag"]
    with server.connect() as connection:
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)  # As a PUT on another server would.
            connection.send(user.head_of("DELETE", "/files/a", condition))
            wait_until(lambda: str(file.parent) in server.descriptors()
                       or not file.exists(), "the DELETE asks for the lock")
            file.write_bytes(b"newer")
        finally:
            os.close(folder)
        assert connection.read_reply().status == 412
    assert user.get("/files/a").body == b"newer"


def test_download_supports_ranges(user):
    user.put("/files/a", CONTENT)
    reply = user.get("/files/a", {"Range": "bytes=5000-5009"})
    assert (reply.status, reply.body) == (206, CONTENT[5000:5010])


def test_accepted_upload_gets_100_continue(server, user):
    head = user.head_of("PUT", "/files/a", "Content-Length: 2", "Expect: 100-continue")
    with server.connect() as connection:
        assert connection.ask(head).status == 100
        assert connection.ask(b"ok").status == 201


def test_refusal_comes_before_100_continue(server, user):
    def fields(size):
        return f"Content-Length: {size}", "Expect: 100-continue"
    assert server.ask(get_request("/files/a", *fields(5), method="PUT")).status == 403
    assert server.ask(user.head_of("PUT", "/files/a", *fields(2**30 + 1))).status == 413


def test_refusal_reaches_a_client_that_is_still_sending(server):
    assert server.client().put("/files/a", CONTENT).status == 403


@pytest.mark.parametrize("framing", [bytes, lambda body: iter([body[:9], body[9:]])],
                         ids=["length", "chunked"])
def test_max_upload_is_exact_and_keeps_the_earlier_file(start, mode, database, framing):
    server = start(*mode, "--db-socket", database.socket, "--max-upload", 2_000_000)
    user = server.client().sign_up()
    assert user.put("/files/a", framing(CONTENT[:2_000_000])).status == 201
    assert user.put("/files/a", framing(bytes(2_000_001))).status == 413
    assert [file.read_bytes() for file in stored(server)] == [CONTENT[:2_000_000]]


@pytest.mark.parametrize("leave", ["close", "reset"])
def test_upload_that_is_cut_off_leaves_the_earlier_file(server, user, leave):
    user.put("/files/a", b"earlier")
    before = stored(server)
    connection = begin_upload(server, user, "/files/a")
    assert user.get("/files/a").body == b"earlier"
    getattr(connection, leave)()
    wait_until(lambda: not is_writing(server), "the upload is dropped")
    assert stored(server) == before
    assert user.get("/files/a").body == b"earlier"


def test_kill_9_during_an_upload_leaves_the_earlier_file(start, database):
    server = start("--db-socket", database.socket)
    user = server.client().sign_up()
    user.put("/files/a", b"earlier")
    with begin_upload(server, user, "/files/a"):
        server.kill()
    assert [file.read_bytes() for file in stored(server)] == [b"earlier"]


def test_stalled_uploads_hold_up_nothing_else(server, user):
    connections = [begin_upload(server, user, f"/files/{i}") for i in range(20)]
    assert server.get("/hello.txt").status == 200
    assert user.login(user.name).status == 303
    for connection in connections:
        with connection:
            assert connection.ask(CONTENT[-1:]).status == 201
