"""Runs the commands that a page shows, away from the learner's own files."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from coursetools.book.pages import Block
from coursetools.project import BUILD, ROOT, CourseError

PATIENCE = 600  # Seconds for one block, which may have to build something first.
SHOWN_PORT = "8080"  # Stands for a free port: the reader may have a server on this one.
_STATUS = re.compile("\x1e(\\d+)\n")
_BUILD_NOISE = re.compile(
    r"^(?:\[\d+/\d+\] |ninja: |Waiting for another build "
    r"|-- (?:Configuring|Generating|Build files|GLOB) ).*\n",
    re.MULTILINE)
# How a script reports a killed program. A terminal shows only the middle part.
_KILLED = re.compile(r"^bash: line \d+: +\d+ (\w+(?: \w+)*)  .*", re.MULTILINE)
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


@contextmanager
def scratch_checkout() -> Iterator[Path]:
    """A folder that looks like the top of the course, with no practice/ and no data."""
    with tempfile.TemporaryDirectory(prefix="book-") as name:
        folder = Path(name).resolve()
        # These two find practice/ beside themselves, so they are copies and not links.
        Path(shutil.copy(ROOT / "course", folder)).chmod(0o755)
        shutil.copytree(ROOT / "tools/coursetools", folder / "tools/coursetools")
        for pattern in ("docs", ".vscode", "stage0*", "tools/*"):
            for entry in ROOT.glob(pattern):
                link = folder / entry.relative_to(ROOT)
                if not link.exists():
                    link.symlink_to(entry)
        (folder / "build").symlink_to(BUILD)
        yield folder


def transcript(block: Block, folder: Path) -> str:
    """Runs the block. Returns its body, with new output where the old is untrue."""
    options = shlex.split(block.words)
    server = ""
    if "with" in options[:-1]:
        server = options.pop(options.index("with") + 1)
        options.remove("with")
    if unknown := set(options) - {"numbers", "varies", "fails"}:
        raise CourseError(f"run has no option '{unknown.pop()}'")

    shows_output = block.language == "console"
    if shows_output:
        _, *pieces = _COMMAND.split(block.body)
        commands, shown = pieces[::2], pieces[1::2]
    else:
        commands = re.findall(r"^((?:.*\\\n)*.+)\n", block.body, re.MULTILINE)
    results = _run(commands, server, folder)
    if not commands or len(results) != len(commands):
        raise CourseError("the block has no command, or its shell ended early")
    for command, (output, status) in zip(commands, results):
        if status != 0 and "fails" not in options:
            raise CourseError(f"'{command}' ended with status {status}:\n{output}")
    if "fails" in options and not any(status for _, status in results):
        raise CourseError("a command here should fail, but none does")
    if not shows_output:
        return block.body
    for command, old, (new, _) in zip(commands, shown, results):
        if old and not new and not still_true(old, new, options):
            raise CourseError(f"'{command}' now prints nothing. If that is right, "
                              "delete its output by hand")
    return "".join(
        f"$ {command}\n{old if still_true(old, new, options) else new}"
        for command, old, (new, _) in zip(commands, shown, results)
    )


def still_true(shown: str, real: str, options: list[str]) -> bool:
    if "varies" in options:
        return bool(shown) == bool(real)
    if "numbers" in options:
        number = re.compile(r" *(?:0x[0-9a-f]+|\d+(?:[.,]\d+)*) *")
        shown, real = number.sub("0", shown), number.sub("0", real)
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + r"\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, real) is not None


def _start(command: str, port: int, output: str | None) -> list[str]:
    """Starts a server, and waits until it listens and has said so in `output`."""
    # Connecting to see whether it is up would show in its output.
    listens = (
        f"until grep -qs ':{port:04X} 0*:0000 0A' /proc/net/tcp /proc/net/tcp6; "
        "do kill -0 $! || exit; sleep 0.02; done"
    )
    if output is None:
        return [command, listens, "sleep 0.3"]
    # A server takes its port first, and speaks only once its database has started.
    size = f"$(stat -Lc %s {output})"
    speaks = f"for _ in {{1..250}}; do (({size} > said)) && break; sleep 0.02; done"
    return [f"said={size}", command, listens, speaks, "sleep 0.3"]


def _script(commands: list[str], server: str, port: int) -> str:
    lines = [r"report() { local status=$?; printf '\036%d\n' $status; return $status; }"]
    if server:
        lines += [": >server.log"]
        lines += _start(f"{server} >server.log 2>&1 &", port, "server.log")
    for command in commands:
        if command.endswith("&") and f"--port {SHOWN_PORT}" in command:
            redirected = re.search(r"(?<!2)>|\|", command)
            lines += _start(command, port, None if redirected else "/proc/$$/fd/1")
        else:
            lines.append(command)
        lines.append("report")
    # Whatever is still running gets the chance to stop its database.
    lines += ["trap '' TERM", "exec >/dev/null 2>&1", "kill 0", "wait"]
    return re.sub(rf"\b{SHOWN_PORT}\b", str(port), "\n".join(lines))


def _run(commands: list[str], server: str, folder: Path) -> list[tuple[str, int]]:
    subprocess.run(["bash", ROOT / "tools/setup.sh", "inspect"], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | {
        "COURSE_BUILD_DIR": str(BUILD),
        "XDG_DATA_HOME": str(folder / ".local/share"),
        "LC_ALL": "C.UTF-8",
        "no_proxy": "*",  # The commands talk only to this machine.
    }
    with tempfile.TemporaryFile("a+", errors="replace") as log:
        shell = subprocess.Popen(
            ["bash", "-c", _script(commands, server, port)],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            shell.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            raise CourseError(f"the commands did not end within {PATIENCE} s") from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        log.seek(0)
        pieces = _STATUS.split(log.read())
    return [
        (_tidy(output, folder, port), int(status))
        for output, status in zip(pieces[::2], pieces[1::2])
    ]


def _tidy(output: str, folder: Path, port: int) -> str:
    """Takes out what belongs to this machine and this run."""
    output = re.sub(rf"\b{port}\b", SHOWN_PORT, _BUILD_NOISE.sub("", output))
    output = _KILLED.sub(r"\1", output)
    for path, name in [(BUILD, "build"), (folder / ".local", "~/.local")]:
        output = re.sub(rf"{re.escape(str(path))}(?![\w-])", name, output)
    for top in (folder, ROOT):
        output = output.replace(f"{top}/", "")
    return "".join(f"{line.rstrip()}\n" for line in output.splitlines())
