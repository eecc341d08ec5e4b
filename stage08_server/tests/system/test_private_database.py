"""Accidents to the private database, after which the next start must work by itself."""

import os
import shlex
import signal
import subprocess
from contextlib import suppress

import pytest
from harness import failed_start, processes_using, wait_until
from harness.database import is_running, server_program
from harness.programs import run

only_mariadb = pytest.mark.skipif(server_program().name != "mariadbd",
                                  reason="only MariaDB fills its data folder in place")


def script_as_server(folder, name, body):
    """The environment in which this shell script is found as the database server."""
    script = folder / "bin" / name
    script.parent.mkdir()
    script.write_text(f"#!/bin/sh\n{body}\n")
    script.chmod(0o755)
    return {"PATH": f"{script.parent}:{os.environ['PATH']}"}


@pytest.fixture(autouse=True)
def leave_no_process(tmp_path):
    yield
    for pid in processes_using(tmp_path / "data"):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


@only_mariadb
@pytest.mark.parametrize("files", [
    {"aria_log_control": 0},
    {"ibdata1": 4096},
    {"ibdata1": 12 << 20, "ib_logfile101": 4 << 20},
])
def test_folder_of_an_unfinished_first_start_is_made_again(start, tmp_path, files):
    data = tmp_path / "data" / "database" / "mariadbd"
    data.mkdir(parents=True)
    for name, size in files.items():
        (data / name).write_bytes(bytes(size))
    start().client().sign_up()


@only_mariadb
def test_damaged_folder_that_holds_an_account_is_kept(start):
    with start() as server:
        name = server.client().sign_up().name
    redo_log = server.database.folder / "mariadbd" / "ib_logfile0"
    moved = redo_log.rename(server.data_dir / "moved")
    assert "ib_logfile0" in failed_start(server.data_dir)
    moved.rename(redo_log)
    assert start().client().login(name).status == 303


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
def test_first_start_on_a_full_disk_says_so_and_the_next_works(start, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk)
    try:
        assert "free some space" in failed_start(disk / "data")
        run("mount", "-o", "remount,size=512m", disk)
        with start(data_dir=disk / "data") as server:
            server.client().sign_up()
    finally:
        run("umount", "--lazy", disk)


def test_database_that_outlives_a_killed_server_is_stopped(start, tmp_path):
    # The kernel clears the parent-death signal like this for a program that has file
    # capabilities.
    program = server_program()
    env = script_as_server(
        tmp_path, program.name,
        f'exec setpriv --pdeathsig clear {shlex.quote(str(program))} "$@"')
    server = start(env=env)
    name, left_over = server.client().sign_up().name, server.database.pid
    server.kill()
    assert server.database.query("SELECT name FROM accounts") == [[name]]

    (tmp_path / "link").symlink_to(server.data_dir)  # Another name for the same folder.
    assert start(data_dir=tmp_path / "link").client().login(name).status == 303
    assert not is_running(left_over)


def test_database_that_ignores_sigterm_is_killed_and_no_other(start, tmp_path):
    neighbour = start(data_dir=tmp_path / "neighbour")
    neighbours_pid, hung = neighbour.database.pid, tmp_path / "hung"
    env = script_as_server(
        tmp_path, server_program().name,
        f"trap '' TERM; touch {shlex.quote(str(hung))}; kill -STOP $$; kill -STOP $$")
    server = start(env=env, wait=False)
    wait_until(hung.exists, "the database hangs")
    server.kill()

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as unrelated:
        for old_file in ["server.pid", "mysql.sock.lock"]:  # Its pid has been reused.
            (server.database.folder / old_file).write_text(f"{unrelated.pid}\n")
        start().client().sign_up()
        assert unrelated.poll() is None
    assert is_running(neighbours_pid)


def test_signals_of_the_terminal_do_not_reach_the_database(start):
    server = start()
    assert os.getsid(server.database.pid) != os.getsid(server.pid)
    os.killpg(server.pid, signal.SIGHUP)
    server.wait_for_clean_exit()
    log = (server.database.folder / "server.log").read_text()
    assert "Shutdown complete" in log


def test_frozen_database_is_stopped_cleanly_at_exit(start):
    with start() as server:
        os.kill(server.database.pid, signal.SIGSTOP)
    assert "Shutdown complete" in (server.database.folder / "server.log").read_text()


@pytest.mark.parametrize("says", [
    "",
    "[ERROR] Failed to set datadir to 'data' (OS errno: 13 - Permission denied)",
])
def test_mysqld_that_is_denied_its_folder_gets_the_cure_for_apparmor(tmp_path, says):
    env = script_as_server(tmp_path, "mysqld", f"printf %s {shlex.quote(says)}; exit 1")
    message = failed_start(tmp_path / "data", env=env)
    assert "AppArmor" in message and "/etc/apparmor.d/local/usr.sbin.mysqld" in message
    assert f'"{tmp_path}/data/database/**" rwk,' in message
