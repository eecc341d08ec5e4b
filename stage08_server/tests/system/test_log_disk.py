"""The log on a disk that is nearly full. Mounting the disk needs root."""

import os
import shutil

import pytest
from harness import wait_until
from harness.programs import run

MIB = 1024 * 1024


@pytest.fixture
def disk(tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root may mount")
    folder = tmp_path / "disk"
    folder.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder)
    yield folder
    run("umount", "--lazy", folder)


@pytest.mark.parametrize("queue", [0, 8192])
def test_logging_pauses_with_one_warning_each_time_and_resumes(disk, start, queue):
    server = start("--no-db", "--log-queue", queue, data_dir=disk / "data")
    for times in 1, 2:
        (disk / "filler").write_bytes(bytes(13 * MIB))
        wait_until(lambda: server.get("/while-pausing").status == 404
                   and server.stderr.count("nearly full") == times, "the log warns")
        for _ in range(20):
            assert server.get("/while-paused").status == 404
        assert server.stderr.count("\n") == times
        assert "/while-paused" not in server.log()

        (disk / "filler").unlink()
        wait_until(lambda: server.get(f"/resumed-{times}").status == 404
                   and f"/resumed-{times}" in server.log(), "the log resumes")
        # Lines that were still queued may have been written by now.
        shutil.rmtree(disk / "data/logs")


def test_the_log_itself_leaves_the_reserve_free(disk, start):
    server = start("--no-db", "--log-queue", 16, data_dir=disk / "data")
    (disk / "filler").write_bytes(bytes(11 * MIB))
    for _ in range(1000):  # 7 MB of lines, with 5 MiB free.
        server.get("/" + "x" * 7000)
    server.stop()
    assert server.stderr.count("nearly full") == 1
    assert 3.5 * MIB < shutil.disk_usage(disk).free < 4 * MIB
