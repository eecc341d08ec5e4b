"""Static files."""

import os

import pytest
from harness import get_request, run_check
from harness.site import FILES, SECRET, wait_until_cacheable


@pytest.mark.parametrize("name", ["query", "percent-decoding", "empty-file"])
def test_check_of_the_grader_passes(server, root, name):
    run_check(name, server, root)


@pytest.mark.parametrize("path, name", [
    ("/", "index.html"),
    ("/picture", "picture.html"),
])
def test_path_finds_its_file(server, path, name):
    reply = server.ask(get_request(path))
    assert (reply.status, reply.body) == (200, FILES[name])


@pytest.mark.parametrize("path", ["/medium.bin", "/missing", "/login"])
def test_head_has_the_fields_of_get_and_no_body(server, path):
    with server.connect() as connection:
        connection.send(get_request(path, method="HEAD"))
        head = connection.read_head()
        get = connection.ask(get_request(path))  # A stray body would garble this.
    del head.headers["Date"], get.headers["Date"]
    assert (head.status, dict(head.headers)) == (get.status, dict(get.headers))


def test_folder_gets_its_index_and_is_redirected_without_its_slash(server, root):
    assert run_check("folder-index", server, root).statuses == [200, 301]
    assert server.get("/sub").redirect == (301, "/sub/")


def test_client_is_told_to_ask_again_before_it_reuses_a_reply(server):
    tag = server.get("/a.js").headers["ETag"]
    for reply in [server.get("/a.js"), server.get("/a.js", {"If-None-Match": tag}),
                  server.get("/big.bin", {"Range": "bytes=0-0"}), server.get("/sub"),
                  server.get("/_/style.css")]:
        assert reply.headers.get_all("Cache-Control") == ["no-cache"], reply


def test_folder_without_an_index_is_not_listed(server):
    assert server.get("/bare/").status == 404


@pytest.mark.parametrize("name", [
    "dot-dot", "encoded-dot-dot", "zero-byte", "symbolic-link", "fifo",
])
def test_forbidden_path_is_refused(server, root, name):
    assert set(run_check(name, server, root).statuses) <= {400, 403, 404}


@pytest.mark.parametrize("path", ["/.git/config", "/escape.txt"])
def test_hidden_file_or_relative_link_out_of_the_root_is_refused(server, path):
    reply = server.ask(get_request(path))
    assert reply.status in (400, 403, 404)
    assert SECRET not in reply.body


def test_file_that_others_may_not_read_gets_403_and_the_log_says_why(server):
    assert server.get("/private.txt").status == 403
    assert any("private.txt" in line for line in server.wait_for_log("chmod"))


@pytest.mark.parametrize("ending, media_type", [
    ("mp4", "video/mp4"), ("svg", "image/svg+xml"), ("json", "application/json"),
    ("wasm", "application/wasm"), ("JPG", "image/jpeg"),
])
def test_file_has_the_right_type(server, ending, media_type):
    assert server.get("/type." + ending).headers.get_content_type() == media_type


def test_text_is_declared_to_be_utf_8(server):
    assert server.get("/type.css").headers["Content-Type"] == "text/css; charset=utf-8"


@pytest.mark.parametrize("name", ["medium.bin", "big.bin"])
def test_open_ended_range_gets_206(server, name):
    size = len(FILES[name])
    reply = server.get("/" + name, {"Range": "bytes=1024-"})
    assert (reply.status, reply.body) == (206, FILES[name][1024:])
    assert reply.headers["Content-Range"] == f"bytes 1024-{size - 1}/{size}"


def test_range_past_the_end_gets_416(server, root):
    [reply] = run_check("range-past-the-end", server, root).replies
    assert reply.headers["Content-Range"] == "bytes */200"


@pytest.mark.parametrize("validator, condition", [
    ("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"),
])
def test_unchanged_file_gets_304(server, root, validator, condition):
    wait_until_cacheable(root / "hello.txt")
    value = server.get("/hello.txt").headers[validator]
    assert server.get("/hello.txt", {condition: value}).status == 304


def test_offsets_past_4_gib_are_right(server, root):
    with open(root / "sparse.bin", "wb") as file:
        file.seek(5 << 30)
        file.write(b"the end")
    reply = server.get("/sparse.bin", {"Range": f"bytes={5 << 30}-"})
    (root / "sparse.bin").unlink()
    assert (reply.status, reply.body) == (206, b"the end")


@pytest.fixture
def cached(server, root, old_files):
    """A file that the server has sent before, and a function that asks for it again."""
    name = old_files.pop()
    wait_until_cacheable(root / name)
    with server.connect() as connection:  # One connection, so one thread's cache.
        def get():
            return connection.ask(get_request("/" + name))
        assert [get().body for _ in range(4)] == [b"before"] * 4
        yield root / name, get


def test_file_rewritten_at_the_same_size_is_served_anew(cached):
    file, get = cached
    before = file.stat()
    file.write_bytes(b"after!")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))  # As `cp -p` may.
    assert get().body == b"after!"


def test_replaced_file_is_served_anew(cached):
    file, get = cached
    file.with_suffix(".new").write_bytes(b"after!")
    file.with_suffix(".new").replace(file)
    assert get().body == b"after!"


def test_deleted_file_is_gone_at_once(cached):
    file, get = cached
    file.unlink()
    assert get().status == 404


def test_file_truncated_during_a_download_closes_only_that_connection(server, root):
    assert run_check("shrinking-file", server, root).value, "the reply is cut short"
