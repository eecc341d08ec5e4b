"""What /proc says about a process and its descendants. Any of them may end meanwhile."""

import os
import re
from collections import defaultdict
from contextlib import suppress


def read(path: str) -> str:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return file.read().decode(errors="replace")
    return ""


def entries(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def stat(path: str) -> list[str]:
    """The fields after the program's name: the state, the parent, and so on."""
    return read(f"{path}/stat").rpartition(")")[2].split()


def descendants(ancestor: int, unrelated: frozenset[int] = frozenset()) -> list[int]:
    """Parents come first. To save time, skips the entries of /proc in `unrelated`."""
    children = defaultdict(list)
    for entry in list(os.scandir("/proc")):
        if entry.name.isdigit() and entry.inode() not in unrelated:
            if fields := stat(entry.path):
                children[int(fields[1])].append(int(entry.name))
    found = list(children[ancestor])
    for pid in found:
        found += children[pid]
    return found


def existing_entries() -> frozenset[int]:
    """By inode, since a process id may be used again and an inode is not."""
    unknown = 1  # What the kernel reports for an entry that it could not look up.
    return frozenset(entry.inode() for entry in os.scandir("/proc")) - {unknown}


def listeners(port: int) -> set[str]:
    """The sockets that listen on this port, named as in /proc/PID/fd."""
    listening = "0A"
    found = set()
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with suppress(FileNotFoundError), open(table) as lines:
            next(lines)
            for fields in map(str.split, lines):
                if fields[3] != listening:
                    break  # The kernel lists the listeners first.
                if int(fields[1].rpartition(":")[2], 16) == port:
                    found.add(f"socket:[{fields[9]}]")
    return found


class ProcessTree:
    """A process and its descendants, measured as one, so that a server may fork."""

    def __init__(self, pid: int) -> None:
        self.pid = pid

    def pids(self) -> list[int]:
        return [self.pid, *descendants(self.pid)]

    def threads(self) -> list[str]:
        return [f"/proc/{pid}/task/{thread}" for pid in self.pids()
                for thread in entries(f"/proc/{pid}/task")]

    def is_busy(self) -> bool:
        """Whether a thread is running, or is waiting for a core or for the disk."""
        return any(stat(thread)[:1] in (["R"], ["D"]) for thread in self.threads())

    def cpu_seconds(self) -> float:
        ticks = sum(int(field) for pid in self.pids()
                    for field in stat(f"/proc/{pid}")[11:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def memory(self) -> int:
        """Bytes of heap and stack in use. Mapped files are the kernel's to drop."""
        text = "".join(read(f"/proc/{pid}/smaps_rollup") for pid in self.pids())
        return 1024 * sum(map(int, re.findall(r"(?m)^Anonymous:\s*(\d+)", text)))

    def mappings(self) -> list[str]:
        return "".join(read(f"/proc/{pid}/maps") for pid in self.pids()).splitlines()

    def descriptors(self) -> list[str]:
        """What each open descriptor refers to, such as a path or "socket:[123]"."""
        targets = []
        for pid in self.pids():
            for number in entries(f"/proc/{pid}/fd"):
                with suppress(OSError):
                    targets.append(os.readlink(f"/proc/{pid}/fd/{number}"))
        return targets

    def is_sanitized(self) -> bool:
        """A sanitizer holds on to freed memory, so memory() says little under one."""
        return any(re.search("__[at]san_init", read(f"/proc/{pid}/exe"))
                   for pid in self.pids())

    def signal_all(self, number: int) -> None:
        for pid in self.pids():
            with suppress(ProcessLookupError):
                os.kill(pid, number)
