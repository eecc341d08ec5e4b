"""The files that the servers serve. They are the same on every machine."""

import os
import random
import time
from pathlib import Path

PAGE = "/page.html"
MEDIUM = "/100k.bin"
LARGE = "/10m.bin"
MANY = [f"/many/{number}.html" for number in range(2000)]
AVERAGE = "/average.html"  # As large as the mean of MANY, for the floor.

SETTLING_SECONDS = 2.2  # Our server caches no file that changed in the last two.


def make_site(work: Path) -> Path:
    root = work / "root"
    if root.exists():
        return root
    (root / "many").mkdir(parents=True)
    chance = random.Random(1)
    sizes = {path: chance.randint(200, 12 * 1024) for path in MANY}
    sizes[AVERAGE] = sum(sizes.values()) // len(sizes)
    sizes |= {PAGE: 3 * 1024, MEDIUM: 100 * 1024, LARGE: 10 * 1024 * 1024}
    for path, size in sizes.items():
        (root / path[1:]).write_bytes(chance.randbytes(size))
    os.sync()  # Otherwise the disk would write these files during a measurement.
    time.sleep(SETTLING_SECONDS)
    return root
