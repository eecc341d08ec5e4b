"""The server starts again, with every account, after a kill at any moment.

It uses the first database server on PATH. WEBSERVER_KILLS sets the number of kills, and
WEBSERVER_KILL_SEED chooses other ones.
"""

import os
import random
import shutil
import signal
import threading
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPException

from harness import Server, new_name, processes_using, wait_until

KILLS = int(os.environ.get("WEBSERVER_KILLS", 9))
SEED = int(os.environ.get("WEBSERVER_KILL_SEED", 1))


def kill_database(server):
    for pid in set(processes_using(server.data_dir)) - {server.pid}:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def kill_server(server):
    server.process.kill()


def kill_both(server):
    server.process.send_signal(signal.SIGSTOP)  # So that it starts no other database.
    kill_database(server)
    server.process.kill()


def hang_up(server):
    server.process.send_signal(signal.SIGHUP)


WAYS = [kill_server, kill_both, kill_both, hang_up]


def register_until_it_ends(server, acknowledged):
    while "\n" not in server.stdout:
        if server.process.poll() is not None:
            return
        time.sleep(0.005)
    server.wait_until_serving()
    with suppress(OSError, HTTPException):
        while True:
            name = new_name()
            if server.client().register(name).status == 303:
                acknowledged.append(name)


def start_and_kill(folder, delay, way, acknowledged, after_an_account):
    """Returns whether the server had begun to serve."""
    before = len(acknowledged)
    server = Server(folder, wait=False,  # Even if this test runs under nohup:
                    preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    client = threading.Thread(target=register_until_it_ends, args=(server, acknowledged))
    client.start()
    try:
        if after_an_account:
            wait_until(lambda: len(acknowledged) > before, "an account is made")
        time.sleep(delay)
        was_serving = "\n" in server.stdout
    finally:
        way(server)
    server.wait()
    client.join()
    return was_serving


def start_and_check(folder, acknowledged):
    """Returns how long the start took."""
    began = time.monotonic()
    with Server(folder) as server:
        seconds = time.monotonic() - began
        stored = {name for name, in server.database.query("SELECT name FROM accounts")}
        assert set(acknowledged) <= stored
        if acknowledged:
            assert server.client().login(acknowledged[-1]).status == 303
        acknowledged.append(server.client().sign_up().name)
    assert processes_using(folder) == []
    return seconds


def test_server_comes_back_with_every_account_after_each_kill(tmp_path):
    chance, counts = random.Random(SEED), Counter()
    old_folder, old_accounts = tmp_path / "old", []
    # The kills are spread over a start and a little more, however fast this machine is.
    # In a "busy" run, the delay counts from the first account that is made.
    length = {"first": start_and_check(old_folder, old_accounts),
              "later": start_and_check(old_folder, old_accounts),
              "busy": 0.1}
    slowest = 0
    for number in range(KILLS):
        kind = ["first", "later", "busy"][number % 3]
        folder = tmp_path / "new" if kind == "first" else old_folder
        accounts = [] if kind == "first" else old_accounts
        way, before = chance.choice(WAYS), len(accounts)
        delay = chance.uniform(0, 1.2 * length[kind] + 0.1)
        print(f"kill {number}: {way.__name__}, {delay:.3f} s into a {kind} run")

        was_serving = start_and_kill(folder, delay, way, accounts, kind == "busy")
        counts[kind, "serving" if was_serving else "starting"] += 1
        counts["accounts acknowledged just before a kill"] += len(accounts) - before
        slowest = max(slowest, start_and_check(folder, accounts))
        if kind == "first":
            shutil.rmtree(folder)
    print(f"{dict(counts)}; the slowest start after a kill took {slowest:.1f} s")
