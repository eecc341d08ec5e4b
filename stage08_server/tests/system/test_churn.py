"""Clients do everything at random while time-outs fire and the database is killed.

CHURN_SECONDS sets how long that lasts in each model.
"""

import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from harness import form_request, get_request, wait_until
from harness.site import BIG, MODELS, mode_flags, wait_until_cacheable
from harness.site import write_files

SECONDS = float(os.environ.get("CHURN_SECONDS", 4))
VISITORS = 12
POOL = 4
# No two are alike, so a reply that went to the wrong request cannot pass for right.
FILES = {f"{i}.bin": BIG[i:i + size]
         for i, size in enumerate([20, 500, 9_000, 70_000] * 10 + [2_000_000])}


class Visitor:
    """A user who checks each reply. 503 is allowed where the database is needed."""

    def __init__(self, server, seed):
        self.server, self.random = server, random.Random(seed)
        self.user = server.client().sign_up()
        self.done = Counter()

    def file(self):
        name = self.random.choice(list(FILES))
        return get_request("/" + name), 200, lambda reply: reply.body == FILES[name]

    def welcome(self):
        request = self.user.head_of("GET", "/welcome")
        return request, 200, lambda reply: self.user.name in reply.text

    def login(self):
        def is_mine(reply):
            cookie = reply.headers["Set-Cookie"].partition(";")[0]
            page = self.server.get("/welcome", {"Cookie": cookie})
            return page.status == 503 or self.user.name in page.text
        return form_request("/login", self.user.name), 303, is_mine

    def upload(self):
        body = self.user.name.encode() * 20_000
        head = self.user.head_of("PUT", "/files/a", f"Content-Length: {len(body)}")
        return head + body, 204, lambda reply: reply.body == b""

    def download(self):
        request = self.user.head_of("GET", "/files/a")
        return request, 200, lambda reply: reply.body.startswith(self.user.name.encode())

    def plan(self):
        kinds = [self.file, self.welcome, self.login, self.upload, self.download]
        count = self.random.randint(1, 8)
        return [(kind, *kind())
                for kind in self.random.choices(kinds, [30, 6, 1, 1, 2], k=count)]

    def check_replies(self, connection, plan):
        for kind, request, status, is_right in plan:
            reply = connection.read_reply()
            if reply.status == 503 and kind != self.file:
                self.done["unavailable"] += 1
            elif reply.status == 408:  # This thread was too slow for the short deadline.
                return
            else:
                assert reply.status == status and is_right(reply), (request[:40], reply)
                self.done[kind.__name__] += 1

    def visit(self):
        plan = self.plan()
        data = b"".join(request for _, request, _, _ in plan)
        [manner] = self.random.choices(["pipeline", "half-close", "reset", "stall"],
                                       [8, 4, 6, 1])
        # The server may close first, when one of its time-outs fires.
        with self.server.connect() as connection, suppress(ConnectionError):
            if manner in ("reset", "stall"):
                data = data[:self.random.randint(0, len(data) * 2)]
            connection.send(data)
            if manner == "reset":
                time.sleep(self.random.random() * 0.005)
                connection.reset()
            elif manner == "stall":
                connection.read_until_closed()
            else:
                if manner == "half-close":
                    with suppress(OSError):
                        connection.half_close()
                self.check_replies(connection, plan)
            self.done[manner] += 1

    def visit_until(self, deadline):
        while time.monotonic() < deadline:
            self.visit()


def churn(server, visitors, seconds, kill_database):
    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(len(visitors)) as threads:
        runs = [threads.submit(visitor.visit_until, deadline) for visitor in visitors]
        pause = min(seconds / 2, 10)
        while kill_database and time.monotonic() + pause < deadline:
            time.sleep(pause)
            server.database.kill()
            wait_until(lambda: visitors[0].user.get("/welcome").status == 200,
                       "the database is back")
        for run in runs:
            run.result()


def resources(server, root):
    """Counts descriptors and file mappings, past those that are kept on purpose."""
    table = server.proc("net/unix").splitlines()
    unix = {f"socket:[{line.split()[6]}]" for line in table}
    held = Counter("database" if name in unix else name for name in server.descriptors())
    kept = Counter(database=2 * POOL)  # Each pooled connection has two descriptors.
    maps = server.proc("maps")
    return (sum((held - kept).values()),
            maps.count(str(root)) + maps.count(str(server.data_dir)))


@pytest.mark.parametrize("model, trigger, file_io",
                         zip(MODELS, ["et", "et", "lt"], ["auto", "mmap", "auto"]))
def test_replies_stay_with_their_requests_and_nothing_leaks(start, tmp_path, model,
                                                            trigger, file_io):
    root = tmp_path / "root"
    write_files(root, FILES)
    server = start("--root", root, *mode_flags(model, trigger, trigger, file_io),
                   "--db-pool", POOL, "--idle-timeout", 0.4, "--header-timeout", 0.2)
    wait_until(server.log, "the log is open")
    at_rest = resources(server, root)
    visitors = [Visitor(server, seed) for seed in range(VISITORS)]
    for visitor in visitors:
        assert visitor.user.put("/files/a", visitor.user.name).status == 201

    def settle():
        wait_until(lambda: resources(server, root) == at_rest,
                   f"descriptors and mappings are back at {at_rest}")
        return server.memory(), server.proc("maps").count("\n")

    # Caches and the allocator's arenas fill once. That is not a leak.
    wait_until_cacheable(root / "0.bin")
    churn(server, visitors, 1.5, kill_database=False)
    memory_before, mappings_before = settle()
    churn(server, visitors, SECONDS, kill_database=True)
    memory, mappings = settle()

    done = sum((visitor.done for visitor in visitors), Counter())
    print(dict(done), f"memory {memory_before >> 10} -> {memory >> 10} KiB,",
          f"mappings {mappings_before} -> {mappings}")
    assert {"file", "welcome", "login", "pipeline", "half-close", "reset", "stall",
            "unavailable"} <= set(done), "the run must have tried each of these"
    if not server.sanitized:
        assert memory - memory_before < 8 << 20
        assert mappings - mappings_before < 20
