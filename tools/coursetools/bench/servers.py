"""The contenders: how each is configured, started and checked."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from string import Template

from coursetools.bench import processes, site
from coursetools.bench.lab import SERVER_CORE, Lab
from coursetools.bench.processes import Command, becomes_true, find, started, words
from coursetools.project import CourseError

HOST = "127.0.0.1"
MODELS = ["loops", "pool", "proactor"]
TRIGGERED = [f"{model}-{trigger}" for model in MODELS for trigger in ("lt", "et")]
NGINX = ["nginx", "nginx-sendfile"]
PEERS = [*NGINX, "h2o", "lighttpd"]
CONTENDERS = [*MODELS, *PEERS, "floor"]


@dataclass(frozen=True)
class Setup:
    log: bool = False
    pinned: bool = True  # One thread on one core. Otherwise, the whole machine.
    floor_file: str = site.PAGE
    floor_closes: bool = False


@dataclass(frozen=True)
class Server:
    name: str
    pid: int
    port: int

    def url(self, path: str) -> str:
        return f"http://{HOST}:{self.port}{path}"

    def connect(self) -> socket.socket:
        return socket.create_connection((HOST, self.port), timeout=30)

    def pids(self) -> list[int]:
        """The processes whose costs are counted."""
        return [self.pid]

    def cpu_seconds(self) -> float:
        return sum(map(processes.cpu_seconds, self.pids()))

    def resident_bytes(self) -> int:
        return sum(map(processes.resident_bytes, self.pids()))

    def descriptors(self) -> int:
        return sum(map(processes.descriptors, self.pids()))


def free_port() -> int:
    with socket.create_server((HOST, 0)) as holder:
        return int(holder.getsockname()[1])


def _ours(lab: Lab, name: str, port: int, setup: Setup) -> Command:
    model, _, trigger = name.partition("-")
    triggers = ["--listen-trigger", trigger, "--conn-trigger", trigger]
    return [lab.program("webserver"), "--port", port, "--root", lab.work / "root",
            "--data-dir", lab.work / name, "--no-db", "--model", model,
            "--log-level", "info" if setup.log else "off",
            *(["--threads", "1"] if setup.pinned else []),
            *(triggers if trigger else []), *lab.flags]


def _peer(lab: Lab, name: str, port: int, setup: Setup) -> Command:
    program = name.partition("-")[0]
    folder = lab.work / name
    folder.mkdir(exist_ok=True)
    template = Template((Path(__file__).parent / "peers" / f"{program}.conf").read_text())
    text = template.substitute(
        port=port, root=lab.work / "root", folder=folder,
        sendfile="on" if name == "nginx-sendfile" else "off",
        master="off" if setup.pinned else "on",
        log=f"{folder}/access.log combined buffer=64k" if setup.log else "off")
    config = folder / "config"
    config.write_text(text)
    lab.record(f"{name}{' with a log' * setup.log}: config", text)
    options = {"nginx": ["-c"], "h2o": ["-c"], "lighttpd": ["-D", "-f"]}[program]
    return [find(program), *options, config]


@contextmanager
def listening(lab: Lab, name: str, command: Command, port: int,
              core: int | None = None) -> Iterator[Server]:
    output = lab.work / f"{name}.out"
    with started(command, output, core) as process:
        def accepts() -> bool:
            with socket.socket() as probe:
                return process.poll() is not None or probe.connect_ex((HOST, port)) == 0

        if not becomes_true(accepts, 60) or process.poll() is not None:
            raise CourseError(f"{name} did not start: {output.read_text()}")
        yield Server(name, process.pid, port)
        if process.poll() is not None:
            raise CourseError(f"{name} died under load: {output.read_text()}")


@contextmanager
def serving(lab: Lab, name: str, setup: Setup = Setup(),
            under: Command = ()) -> Iterator[Server]:
    """Runs a contender on the site. `under` is a program to run it in, such as strace."""
    root = site.make_site(lab.work)
    port = free_port()
    command: Command
    if name == "floor":
        command = [lab.program("stage08_floor"), port, root / setup.floor_file[1:],
                   "close" if setup.floor_closes else "keep-alive"]
    else:
        command = (_peer if name in PEERS else _ours)(lab, name, port, setup)
    lab.record(name + " with a log" * setup.log, " ".join(words(command)))
    core = SERVER_CORE if setup.pinned else None
    with listening(lab, name, [*under, *command], port, core) as server:
        yield server


def get_request(path: str, headers: tuple[str, ...] = ()) -> bytes:
    lines = [f"GET {path} HTTP/1.1", f"Host: {HOST}", *headers, "", ""]
    return "\r\n".join(lines).encode()


def expect_file(server: Server, connection: socket.socket, request: bytes,
                body: bytes) -> None:
    """A server that answers wrongly may well be fast, so none is timed unchecked."""
    try:
        connection.sendall(request)
        with HTTPResponse(connection) as reply:
            reply.begin()
            status, received = reply.status, reply.read()
    except (HTTPException, OSError) as error:
        raise CourseError(f"{server.name} gave no whole reply: {error!r}") from error
    if status != 200 or received != body:
        raise CourseError(f"{server.name} did not send the file: status {status}, "
                          f"{len(received)} bytes where the file has {len(body)}")
