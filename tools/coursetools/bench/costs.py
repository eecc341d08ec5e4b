"""Two costs that are counted and not timed: memory per connection, and system calls."""

import socket
import struct
from contextlib import ExitStack
from dataclasses import replace

from coursetools.bench import processes, servers, site, workloads, wrk
from coursetools.bench.lab import Lab, Row, progress

IDLE_CONNECTIONS = 19_000
IP_BIND_ADDRESS_NO_PORT = 24  # From <linux/in.h>: connect() picks the port.
RESET_ON_CLOSE = struct.pack("ii", 1, 0)  # No TIME_WAIT, so the next server has ports.


def idle_cost(server: servers.Server, path: str, page: bytes, count: int) -> Row:
    """The memory that `count` connections hold once each has fetched the page."""
    request = servers.get_request(path)
    with ExitStack() as held:
        def add_connection(number: int) -> None:
            connection = held.enter_context(socket.socket())
            connection.settimeout(30)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, RESET_ON_CLOSE)
            # With one source address, finding a free port gets slow past 14,000.
            connection.setsockopt(socket.IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1)
            connection.bind((f"127.0.0.{1 + number % 8}", 0))
            connection.connect((servers.HOST, server.port))
            servers.expect_file(server, connection, request, page)

        add_connection(0)  # What only the first request costs is left out.
        before = server.resident_bytes()
        for number in range(count):
            add_connection(number)
        after = server.resident_bytes()
        still_open = min(count, server.descriptors())
    return {"server": server.name, "connections": still_open, "before": before,
            "after": after, "bytes_each": (after - before) / still_open}


def _idle(lab: Lab, name: str, count: int) -> Row:
    page = (site.make_site(lab.work) / site.PAGE[1:]).read_bytes()
    with servers.serving(lab, name) as server:
        row = idle_cost(server, site.PAGE, page, count)
    progress(f"idle {name}: {row['bytes_each']:.0f} bytes")
    return row


def idle_memory(lab: Lab) -> list[Row]:
    count = lab.clients[0] if lab.clients else IDLE_CONNECTIONS
    return [_idle(lab, name, count) for name in lab.chosen([*servers.MODELS, "nginx"])]


def read_strace_summary(text: str) -> dict[str, int]:
    lines = [line.split() for line in text.splitlines()]
    return {words[-1]: int(words[3]) for words in lines
            if len(words) >= 5 and words[3].isdigit() and words[-1] != "total"}


def system_calls(lab: Lab) -> list[Row]:
    rows = []
    summary = lab.work / "strace"
    strace: processes.Command = [processes.find("strace"), "-f", "-c", "-o", summary]
    lab.record("strace", " ".join(processes.words(strace)))
    for key in ("page", "close"):
        load = replace(workloads.WORKLOADS[key], connections=32)
        for name in lab.chosen([*servers.MODELS, "nginx"]):
            with servers.serving(lab, name, under=strace) as tracer:
                server = replace(tracer, pid=processes.only_child(tracer.pid))
                workloads.check(lab, server, load)
                requests = wrk.measure(lab, server, load, lab.seconds or 1.5)["requests"]
            calls = read_strace_summary(summary.read_text())
            each = {call: count / requests for call, count in calls.items()}
            progress(f"syscalls {key} {name}: {sum(each.values()):.2f}")
            rows.append({"title": load.title, "server": name, "requests": requests,
                         "total": sum(each.values()),
                         "calls": {call: n for call, n in each.items() if n >= 0.02}})
    return rows
