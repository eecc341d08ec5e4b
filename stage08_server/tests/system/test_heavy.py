"""Gigabytes, very many files, and disks that are full or unusual. Mounting needs root."""

import hashlib
import html
import itertools
import os
import re
import resource
import select
from contextlib import ExitStack, suppress

import pytest
from harness import get_request, wait_until
from harness.programs import run
from harness.site import BIG

MIB, GIB = 1 << 20, 1 << 30


@pytest.mark.parametrize("file_io", ["auto", "mmap"])
def test_every_byte_of_a_3_gib_file_arrives(start, tmp_path, file_io):
    (tmp_path / "root").mkdir()
    with open(tmp_path / "root/huge.bin", "w+b") as file:
        for offset in [0, GIB, 2 * GIB - 4, 3 * GIB - 8]:  # Zeros, but for these marks.
            file.seek(offset)
            file.write((offset + 1).to_bytes(8, "big"))
        file.seek(0)
        server = start("--no-db", "--root", tmp_path / "root", "--conn-trigger", "lt",
                       "--file-io", file_io)
        with server.connect() as connection:
            connection.send(get_request("/huge.bin", "Connection: close"))
            assert connection.read_head().headers["Content-Length"] == str(3 * GIB)
            for block in range(3 * GIB // MIB):
                same = connection.input.read(MIB) == file.read(MIB)
                assert same, f"MiB {block} differs"
            assert connection.read_until_closed() == b""
    (tmp_path / "root/huge.bin").unlink()


def test_1_gib_upload_adds_under_8_mib_and_holds_up_no_file(start, root):
    server = start("--root", root, "--threads", 1)
    user = server.client().sign_up()
    before, most, sent = server.memory("VmRSS"), 0, hashlib.sha1()
    with server.connect() as connection:
        connection.send(user.head_of("PUT", "/files/huge", f"Content-Length: {GIB}"))
        for block in range(GIB // MIB):
            data = BIG[block:block + MIB]
            connection.send(data)
            sent.update(data)
            most = max(most, server.memory("VmRSS"))
            if block % 64 == 0:
                assert server.get("/hello.txt").status == 200
        assert connection.read_reply().status == 201

        connection.send(user.head_of("GET", "/files/huge"))
        assert connection.read_head().headers["Content-Length"] == str(GIB)
        received = hashlib.sha1()
        for _ in range(GIB // MIB):
            received.update(connection.input.read(MIB))
    user.request("DELETE", "/files/huge")
    assert received.digest() == sent.digest()
    print(f"the upload added {(most - before) / MIB:.1f} MiB")
    assert server.sanitized or most - before < 8 * MIB


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder)
    yield folder
    run("umount", "--lazy", folder)


def test_upload_to_a_full_disk_gets_507_and_leaves_no_partial_file(small_disk, start):
    user = start("--upload-dir", small_disk).client().sign_up()
    assert user.put("/files/a", b"earlier").status == 201
    assert user.put("/files/a", BIG[:5 * MIB]).status == 507
    assert user.put("/files/b", iter([BIG[:5 * MIB]])).status == 507
    files = [path for path in small_disk.rglob("*") if path.is_file()]
    assert [file.read_bytes() for file in files] == [b"earlier"]
    assert user.put("/files/b", BIG[:2 * MIB]).status == 201, "the space is free again"


def test_disk_filled_by_uploads_leaves_room_to_run_and_to_restart(small_disk, start):
    run("mount", "-o", "remount,size=160m", small_disk)
    with start(data_dir=small_disk) as server:
        user = server.client().sign_up()
        names = (f"/files/{i}" for i in itertools.count())
        for size in [8 * MIB, MIB, 64 << 10, 4 << 10, 1]:
            # A chunked body does not announce its size, so it is refused on the way.
            while (reply := user.put(next(names), iter([BIG[:size]]))).status == 201:
                pass
            assert reply.status == 507
        with server.connect() as connection:
            head = user.head_of("PUT", "/files/a", "Content-Length: 100000")
            assert connection.ask(head).status == 507, "refused before the body is sent"
        server.client().sign_up()

    user.port = start(data_dir=small_disk).port
    assert user.get("/files/0").body == BIG[:8 * MIB]
    assert user.login(user.name).status == 303
    assert user.request("DELETE", "/files/0").status == 204
    assert user.put("/files/a", BIG[:MIB]).status == 201


def test_empty_uploads_leave_the_database_room_for_new_files(small_disk, start):
    run("mount", "-o", "remount,size=400m,nr_inodes=800", small_disk)
    with start(data_dir=small_disk) as server:
        user = server.client().sign_up()
        replies = (user.put(f"/files/{i}", b"") for i in itertools.count())
        assert next(reply for reply in replies if reply.status != 201).status == 507
        assert os.statvfs(small_disk).f_favail > 100
    start(data_dir=small_disk).client().sign_up()


@pytest.mark.parametrize("flags", [[], ["--log-queue", 0]], ids=["async", "sync"])
def test_log_on_a_full_disk_warns_once_and_serving_goes_on(small_disk, start, flags):
    server = start("--no-db", "--log-dir", small_disk, *flags)
    with open(small_disk / "filler", "wb", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(MIB))
    for _ in range(300):
        assert server.get("/?" + "long" * 20).status == 200
    wait_until(lambda: server.stderr, "the server warns")

    (small_disk / "filler").unlink()
    server.get("/afterwards")
    server.stop()
    assert len(server.stderr.splitlines()) == 1
    assert any(b"/afterwards" in log.read_bytes() for log in small_disk.glob("*.log"))


@pytest.fixture
def disk_without_unnamed_files(tmp_path):
    """Like NFS, a bindfs mount refuses O_TMPFILE."""
    for name in "backing", "mounted":
        (tmp_path / name).mkdir()
    run("bindfs", tmp_path / "backing", tmp_path / "mounted")
    yield tmp_path / "mounted"
    run("umount", "--lazy", tmp_path / "mounted")


def test_uploads_work_where_every_file_needs_a_name(disk_without_unnamed_files, start):
    disk = disk_without_unnamed_files
    server = start("--upload-dir", disk)
    user = server.client().sign_up()
    assert user.put("/files/a", b"earlier").status == 201
    with server.connect() as connection:
        connection.send(user.head_of("PUT", "/files/a", f"Content-Length: {2 * MIB}"))
        connection.send(BIG[:MIB])
        wait_until(lambda: list(disk.glob("*.pending")), "the upload has a named file")
    wait_until(lambda: not list(disk.glob("*.pending")), "a cut-off upload is deleted")
    assert user.get("/files/a").body == b"earlier"
    assert user.put("/files/a", b"later").status == 204
    assert user.get("/files/a").body == b"later"


@pytest.mark.parametrize("error, is_logged", [("EINVAL", False), ("EIO", True)])
def test_uploads_work_where_a_folder_cannot_be_synced(start, database, tmp_path, error,
                                                      is_logged):
    (tmp_path / "fsync.cpp").write_text(f"""
        #include <errno.h>
        #include <sys/stat.h>
        #include <unistd.h>
        int fsync(int fd) {{
          struct stat info;
          if (fstat(fd, &info) == 0 && !S_ISDIR(info.st_mode)) return fdatasync(fd);
          errno = {error};
          return -1;
        }}""")
    run("g++", "-shared", "-fPIC", "-o", tmp_path / "fsync.so", tmp_path / "fsync.cpp")
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    env = {"LD_PRELOAD": str(tmp_path / "fsync.so"), "ASAN_OPTIONS": options}
    with start("--db-socket", database.socket, env=env) as server:
        user = server.client().sign_up()
        assert user.put("/files/a", b"earlier").status == 201
        assert user.put("/files/a", b"later").status == 204
        assert user.get("/files/a").body == b"later"
        assert user.request("DELETE", "/files/a").status == 204
    assert ("cannot sync" in server.log()) == is_logged


def test_upload_with_too_few_descriptors_gets_503_and_is_not_stored(start, database):
    server = start("--db-socket", database.socket, "--db-pool", 1)
    user = server.client().sign_up()
    usual = resource.prlimit(server.pid, resource.RLIMIT_NOFILE)
    statuses = set()
    for spare in range(6):
        assert user.put("/files/a", b"old").status in (201, 204)
        with server.connect() as connection:
            assert connection.ask(user.head_of("GET", "/files/a")).body == b"old"
            wait_until(lambda: not server.holds("/uploads/"), "the download is closed")
            used = set(map(int, os.listdir(f"/proc/{server.pid}/fd")))
            limit = [fd for fd in range(1000) if fd not in used][spare]
            resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (limit, usual[1]))
            head = user.head_of("PUT", "/files/a", "Content-Length: 3")
            status = connection.ask(head + b"new").status
            resource.prlimit(server.pid, resource.RLIMIT_NOFILE, usual)
        assert (status, user.get("/files/a").body) in [(204, b"new"), (503, b"old")]
        statuses.add(status)
    assert statuses == {204, 503}


def test_100_000_files_come_in_pages_and_hold_up_nobody(small_disk, start, database):
    run("mount", "-o", "remount,nr_inodes=200k", small_disk)
    server = start("--db-socket", database.socket, "--upload-dir", small_disk)
    owner, other = server.client().sign_up(), server.client().sign_up()
    owner.put("/files/photo%201", b"")
    [folder] = small_disk.iterdir()
    for number in range(2, 100_001):
        os.mknod(folder / f"photo {number}")

    def names(page):
        return re.findall(r'<a href="/files/.*">photo (\d+)</a>', page.text)
    first = owner.get("/files")
    assert names(first) == [str(n) for n in range(1, 201)] and "of 100000" in first.text
    link = html.unescape(re.search(r'rel="next" href="(.*?)"', first.text)[1])
    assert names(owner.get(link)) == [str(n) for n in range(201, 401)]
    assert names(owner.get("/files?from=photo+99999")) == ["99999", "100000"]

    before = server.memory("VmHWM")
    with ExitStack() as stack:
        crowd = [stack.enter_context(server.connect()) for _ in range(20)]
        for connection in crowd:
            connection.send(owner.head_of("GET", "/files"))
        assert other.get("/files").status == 200
        answered, _, _ = select.select([c.socket for c in crowd], [], [], 0)
        assert len(answered) < 10, "the other user's list did not wait behind the crowd"
        assert [c.read_reply().body for c in crowd] == [first.body] * 20
    added = server.memory("VmHWM") - before
    print(f"a page has {len(first.body)} bytes; twenty added {added / MIB:.1f} MiB")
    assert server.sanitized or added < 16 * MIB
