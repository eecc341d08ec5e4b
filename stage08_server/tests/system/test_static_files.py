"""Static files, in cases that need a browser, a seccomp filter or a wait."""

import ctypes
import errno
import mmap
import os
import struct
import tempfile
import time
from pathlib import Path

import pytest
from harness import Server, get_request
from harness.programs import run
from harness.site import FILES, SECRET, wait_until_cacheable

SIZES = {"small": 100, "large": 300_000}
FILE_IO = ["auto", "mmap"]
MONTH = 30 * 24 * 3600

TEXT = "中文的网页"
PAGES = {
    "meta": f'<meta charset="gbk"><p>{TEXT}'.encode("gbk"),
    "http-equiv": ('<meta http-equiv="Content-Type" content="text/html; charset=gb2312">'
                   f"<p>{TEXT}").encode("gbk"),
    "late-meta": f"<head><!--{' ' * 3000}--><meta charset=gbk><p>{TEXT}".encode("gbk"),
    "xml": f'<?xml version="1.0" encoding="gbk"?><p>{TEXT}'.encode("gbk"),
    "bom": f"\ufeff<p>{TEXT}".encode("utf-16-le"),
    "undeclared": f"<p>{TEXT}".encode(),
    "commented": f"<!-- <meta charset=gbk> --><p>{TEXT}".encode(),
    "script": b"<meta charset=gbk><p></p><script src=gbk.js></script>",
    "style": b"<link rel=stylesheet href=gbk.css><p></p>",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    (folder / "favicon.ico").write_bytes(b"")
    (folder / "login.html").write_text("<p>A visitor starts here.")
    (folder / "gbk.js").write_text(f"document.querySelector('p').append('{TEXT}')", "gbk")
    (folder / "gbk.css").write_text(f'@charset "gbk"; p::after {{content: "{TEXT}"}}',
                                    "gbk")
    for name, page in PAGES.items():
        space = b" \0" if name == "bom" else b" "
        for size, count in SIZES.items():
            (folder / f"{name}-{size}.html").write_bytes(page + space * count)
    return folder


@pytest.fixture(scope="module", params=FILE_IO)
def site(request, folder, tmp_path_factory):
    flags = "--no-db", "--root", folder, "--file-io", request.param
    with Server(tmp_path_factory.mktemp("data"), *flags) as server:
        yield server


def test_browser_shows_each_page_in_its_own_encoding(visitor):
    shown = {}
    for page in [f"{name}-{size}" for name in PAGES for size in SIZES]:
        visitor.open(page)
        shown[page] = visitor.run("""
            const p = document.querySelector('p');
            return p.textContent.trim() || getComputedStyle(p, '::after').content
        """).strip('"')
    assert shown == dict.fromkeys(shown, TEXT)


def test_browser_runs_the_new_version_of_a_month_old_script(visitor, folder):
    (folder / "app.html").write_text("<script src=app.js></script>")
    long_ago = time.time() - MONTH
    for version in [1, 2]:
        (folder / "app.js").write_text(f"var version = {version}")
        os.utime(folder / "app.js", (long_ago, long_ago))
        visitor.open("app.html")
        visitor.browser.refresh()
        assert visitor.run("return version") == version


def conditions_from(reply):
    """Each way in which a client that has `reply` can ask for it again."""
    return [{}, {"If-None-Match": reply.headers["ETag"]},
            {"If-Modified-Since": reply.headers["Last-Modified"]},
            {"Range": "bytes=1-", "If-Range": reply.headers["ETag"]}]


def test_write_through_a_shared_mapping_shows_within_a_second(start, tmp_path):
    """On tmpfs no time of the file changes, so only a small file's hash can show it."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        cases = [(Path(memory), "small"), (tmp_path, "small")]
        if has_a_disk := file_system_of(tmp_path) not in ("tmpfs", "overlay"):
            cases.append((tmp_path, "large"))
        mappings = []
        for root, size in cases:
            with open(root / size, "w+b") as file:
                file.truncate(SIZES[size])
                mappings.append(mmap.mmap(file.fileno(), 0))
            mappings[-1][-1:] = b"1"
        asks = [(start("--no-db", "--root", root, "--file-io", io, "--threads", 1,
                       data_dir=tmp_path / f"{root.name}-{size}-{io}"), root, "/" + size)
                for root, size in cases for io in FILE_IO]
        wait_until_cacheable(cases[-1][0] / cases[-1][1])
        before = [server.get(path) for server, _, path in asks]

        for mapping in mappings:
            mapping[-1:] = b"2"
            mapping.close()
        time.sleep(1)
        for (server, root, path), old in zip(asks, before):
            for fields in conditions_from(old):
                if "If-Modified-Since" not in fields or root == tmp_path and has_a_disk:
                    reply = server.get(path, fields)
                    assert (reply.status, reply.body[-1:]) == (200, b"2"), (root, fields)


def file_system_of(path):
    return run("findmnt", "-fno", "FSTYPE", "--target", path).decode().strip()


def test_older_folder_moved_into_place_is_sent_to_every_client(start, tmp_path):
    for version in ["older", "newer"]:
        (tmp_path / version).mkdir()
        for size, count in SIZES.items():
            (tmp_path / version / size).write_text(version * count)
            os.utime(tmp_path / version / size, (MONTH, MONTH))
        time.sleep(1.1)  # Dates count whole seconds.
    server = start("--no-db", "--root", tmp_path / "newer")
    before = {size: server.get("/" + size) for size in SIZES}
    for size, old in before.items():
        statuses = [server.get("/" + size, f).status for f in conditions_from(old)]
        assert statuses == [200, 304, 304, 206]

    (tmp_path / "newer").rename(tmp_path / "gone")
    (tmp_path / "older").rename(tmp_path / "newer")
    for size, old in before.items():
        for fields in conditions_from(old):
            reply = server.get("/" + size, fields)
            assert (reply.status, reply.body[:5]) == (200, b"older"), fields


def forbid_openat2(error):
    """Installs a seccomp filter like that of an older container, in this process."""
    openat2 = 437  # The same number on x86-64 and ARM.
    load_call_number, jump_if_equal, give = 0x20, 0x15, 0x06
    fail_with, allow = 0x0005_0000, 0x7FFF_0000
    steps = [(load_call_number, 0, 0, 0), (jump_if_equal, 0, 1, openat2),
             (give, 0, 0, fail_with | error), (give, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *s) for s in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    set_no_new_privs, set_seccomp, filter_mode = 38, 22, 2
    assert libc.prctl(set_no_new_privs, 1, 0, 0, 0) == 0
    assert libc.prctl(set_seccomp, filter_mode, program, 0, 0) == 0
    assert libc.syscall(openat2, 0, 0, 0, 0) == -1 and ctypes.get_errno() == error


@pytest.mark.parametrize("error", [errno.EPERM, errno.ENOSYS], ids=["EPERM", "ENOSYS"])
def test_files_open_beneath_the_root_where_openat2_is_forbidden(start, root, error):
    server = start("--no-db", "--root", root, preexec_fn=lambda: forbid_openat2(error))
    assert "Seccomp:\t2" in server.proc("status")
    assert server.get("/sub/").body == FILES["sub/index.html"]
    escape = server.ask(get_request("/escape.txt"))
    assert escape.status == 403 and SECRET not in escape.body
