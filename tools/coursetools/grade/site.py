"""The files that a check asks for. Names and contents are random in every run."""

import os
import secrets
import threading
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

BIG_SIZE = 24 << 20  # More than the two sockets of a connection can hold.


def random_name() -> str:
    return "n" + secrets.token_hex(5)


def random_text(size: int = 200) -> bytes:
    return secrets.token_hex(size)[:size].encode()


@dataclass(frozen=True)
class File:
    url: str
    path: Path
    content: bytes


class Site:
    """Writes into `folder`, which is `root` or lies in it, and secrets into `outside`."""

    def __init__(self, root: Path, folder: Path, outside: Path) -> None:
        self.root, self.folder, self.outside = root, folder, outside
        self._big: File | None = None
        self._lock = threading.Lock()

    def url(self, name: str) -> str:
        return "/" + quote(str((self.folder / name).relative_to(self.root)))

    def missing(self) -> str:
        return self.url(random_name() + ".txt")

    def add(self, content: bytes | None = None, name: str = "{}.txt") -> File:
        """A new file. A random word takes the place of {} in its name."""
        name = name.format(random_name())
        content = random_text() if content is None else content
        _write_public(self.folder / name, content)
        return File(self.url(name), self.folder / name, content)

    def big(self) -> File:
        with self._lock:
            self._big = self._big or self.add(os.urandom(BIG_SIZE), "{}.bin")
            return self._big

    def secret(self) -> File:
        """A file outside the root. Its `url` leads there by way of "..". """
        path, content = self.outside / f"{random_name()}.txt", random_text()
        _write_public(path, content)
        here = self.url("x").removesuffix("x")
        return File(here + quote(os.path.relpath(path, self.folder)), path, content)


def _write_public(path: Path, content: bytes) -> None:
    """Many servers send only what every user may read."""
    if not path.parent.exists():
        path.parent.mkdir()
        path.parent.chmod(0o755)
    path.write_bytes(content)
    path.chmod(0o644)
