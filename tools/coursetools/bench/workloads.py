"""The main experiment: CPU time per request, for each contender on each workload."""

from contextlib import ExitStack
from statistics import median

from coursetools.bench import servers, site, wrk
from coursetools.bench.lab import Lab, Row, progress
from coursetools.bench.servers import Server, Setup
from coursetools.bench.wrk import Workload

BROWSER = (
    "Connection: keep-alive",
    'sec-ch-ua: "Chromium";v="120", "Not_A Brand";v="8"',
    "sec-ch-ua-mobile: ?0",
    'sec-ch-ua-platform: "Linux"',
    "Upgrade-Insecure-Requests: 1",
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/120.0.0.0 Safari/537.36",
    "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,"
    "image/webp,*/*;q=0.8",
    "Sec-Fetch-Site: same-origin",
    "Sec-Fetch-Mode: navigate",
    "Sec-Fetch-Dest: document",
    "Referer: http://127.0.0.1/",
    "Accept-Encoding: gzip, deflate, br",
    "Accept-Language: en-US,en;q=0.9",
)

WORKLOADS = {
    "page": Workload("3 KB page, keep-alive"),
    "pipeline": Workload("3 KB page, pipelined 16 deep", depth=16),
    "close": Workload("3 KB page, one request per connection",
                      headers=("Connection: close",)),
    "many": Workload("2,000 files, a browser's headers", tuple(site.MANY),
                     headers=BROWSER),
    "crowd": Workload("3 KB page, 9,000 connections", connections=9000),
    "100k": Workload("100 KB file", (site.MEDIUM,)),
    "10m": Workload("10 MB file", (site.LARGE,), connections=4),
    "log": Workload("3 KB page, access log on", log=True),
}


def contenders(load: Workload) -> list[str]:
    if load.log:
        return servers.MODELS + servers.NGINX
    if site.LARGE in load.paths:  # The floor's sends block, and this file would wait.
        return servers.MODELS + servers.PEERS
    return servers.CONTENDERS


def setup_for(load: Workload) -> Setup:
    return Setup(log=load.log, floor_closes=load.closes,
                 floor_file=site.AVERAGE if len(load.paths) > 1 else load.paths[0])


def check(lab: Lab, server: Server, load: Workload) -> None:
    """Fetches every file of the workload, which also fills the server's caches."""
    paths = (setup_for(load).floor_file,) if server.name == "floor" else load.paths
    with server.connect() as connection:
        for path in paths:
            request = servers.get_request(path, load.headers)
            body = (lab.work / "root" / path[1:]).read_bytes()
            servers.expect_file(server, connection, request, body)


def summarise(runs: list[Row]) -> Row:
    def middle(key: str) -> float | None:
        return None if runs[0][key] is None else median(run[key] for run in runs)

    return {key: middle(key) for key in ("rate", "cpu_us", "p99_us")} | {
        "errors": sum(run["errors"] for run in runs),
        "cpu_us_rounds": [run["cpu_us"] for run in runs]}


def run_one(lab: Lab, key: str) -> list[Row]:
    load = WORKLOADS[key]
    names = lab.chosen(contenders(load))
    names += [name for name in lab.servers if name in servers.TRIGGERED]
    seconds = lab.seconds or (2 if lab.rounds == 1 else 0.6)
    runs: dict[str, list[Row]] = {name: [] for name in names}
    with ExitStack() as stack:
        running = [stack.enter_context(servers.serving(lab, name, setup_for(load)))
                   for name in names]
        for server in running:
            check(lab, server, load)
        for turn in range(1, lab.rounds + 1):  # In turns, so that noise falls on all.
            for server in running:
                run = wrk.measure(lab, server, load, seconds)
                runs[server.name].append(run)
                progress(f"{key} {turn}/{lab.rounds} {server.name}: "
                         f"{run['cpu_us']:.2f} µs, {run['rate']:,.0f} requests/s")
    return [{"workload": key, "title": load.title, "server": name, "seconds": seconds}
            | summarise(runs[name]) for name in names]


def run(lab: Lab, keys: list[str]) -> list[Row]:
    return [row for key in keys for row in run_one(lab, key)]
