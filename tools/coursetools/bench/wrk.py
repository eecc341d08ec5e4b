"""Puts load on a server with wrk, and measures a window in the middle of it."""

import json
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from coursetools.bench import processes, site
from coursetools.bench.lab import CLIENT_CORE, Lab, Row
from coursetools.bench.servers import Server, get_request
from coursetools.project import CourseError

WARM_UP_SECONDS = 0.15


@dataclass(frozen=True)
class Workload:
    title: str
    paths: tuple[str, ...] = (site.PAGE,)
    connections: int = 128
    depth: int = 1
    headers: tuple[str, ...] = ()
    log: bool = False

    @property
    def closes(self) -> bool:
        return "Connection: close" in self.headers


def measure(lab: Lab, server: Server, load: Workload, seconds: float) -> Row:
    requests, output = lab.work / "requests", lab.work / "wrk.out"
    requests.write_bytes(
        b"\0".join(get_request(path, load.headers) * load.depth for path in load.paths))
    script = lab.work / "load.lua"
    script.write_bytes(Path(__file__).with_name("load.lua").read_bytes())
    command: processes.Command = [
        processes.find("wrk"), "-t1", f"-c{load.connections}", f"-d{int(seconds) + 60}",
        "--timeout", 10, "-s", script, server.url("/"), "--", requests]
    lab.record(f"wrk: {load.title}", " ".join(processes.words(command)))

    with processes.started(command, output, CLIENT_CORE) as wrk:
        # wrk gives only totals, which include connecting. But it calls write() once for
        # each request, or batch of them, and the kernel's count can be read at any time.
        def sample() -> tuple[float, float, int]:
            return (time.monotonic(), server.cpu_seconds(),
                    processes.write_calls(wrk.pid) * load.depth)

        def under_way() -> bool:
            return processes.write_calls(wrk.pid) >= 2 * load.connections and (
                load.closes or server.descriptors() >= load.connections)

        if not processes.becomes_true(under_way, 30):
            raise CourseError(f"{server.name} did not take {load.connections} "
                              f"connections from wrk in 30 s. {output.read_text()}")
        time.sleep(WARM_UP_SECONDS)
        before = sample()
        time.sleep(seconds)
        wall, cpu, count = (now - then for now, then in zip(sample(), before))
        wrk.send_signal(signal.SIGINT)
        if not processes.ends_within(wrk, 30) or count == 0:
            raise CourseError(f"{server.name} stopped answering wrk")

    totals = json.loads(output.read_text().splitlines()[-1])
    return {"rate": count / wall, "cpu_us": cpu / count * 1e6,
            # wrk's percentiles are wrong when it pipelines: it often prints 0.
            "p99_us": totals["p99_us"] if load.depth == 1 else None,
            "errors": totals["errors"], "requests": totals["requests"]}
