"""Fetches what the benchmarks need. Installing a peer's package would start a system
service, so the peers are only unpacked, into the build folder."""

import subprocess
import tempfile
from pathlib import Path

from coursetools.bench.lab import progress
from coursetools.bench.processes import UNPACKED, locate
from coursetools.bench.servers import PEERS
from coursetools.project import ROOT, CourseError


def install(*groups: str) -> None:
    subprocess.run(["bash", ROOT / "tools/setup.sh", *groups], check=True)


def unpack(package: str, folder: Path) -> None:
    """Raises CourseError if this system has no such package."""
    if not locate("apt-get"):
        raise CourseError(f"there is no apt to download {package} with; put your own "
                          "copy on the PATH")
    progress(f"unpacking {package} into {folder}")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as downloads:
        if subprocess.call(["apt-get", "-qq", "download", package], cwd=downloads) != 0:
            raise CourseError(f"cannot download {package}; run apt-get update, or put "
                              "your own copy on the PATH")
        for archive in Path(downloads).glob("*.deb"):
            subprocess.run(["dpkg", "-x", archive, folder], check=True)


def fetch_peers() -> None:
    """Gets those that it can. Debian 13, for example, has no h2o."""
    install("peers")
    # Older releases keep nginx's program in the package nginx-core.
    for package in ("nginx", "nginx-core", "h2o", "lighttpd"):
        if not locate(package.partition("-")[0]):
            try:
                unpack(package, UNPACKED)
            except CourseError as error:
                progress(str(error))


def missing_peers() -> list[str]:
    return [name for name in PEERS if not locate(name.partition("-")[0])]
