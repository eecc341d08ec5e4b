"""Gives every figure the same style, and draws one for its author to look at."""

import re
import subprocess
from pathlib import Path

from coursetools.project import BUILD, ROOT, CourseError

_STYLE = re.compile(r"<!-- style -->(?:.*<!-- end of style -->)?", re.DOTALL)
_DARK = re.compile(r"@media \(prefers-color-scheme: dark\) \{(.*?)^\}", re.S | re.M)


def styled(svg: str) -> str:
    """A picture in a page can load no stylesheet, so each carries a copy."""
    if not _STYLE.search(svg):
        raise CourseError("a figure starts with <!-- style -->")
    if re.search(r'(?:fill|stroke)(?:="|: ?)(?!none)', _STYLE.sub("", svg)):
        raise CourseError("a figure takes its colours from classes, to suit both themes")
    style = (ROOT / "tools/book/figure_style.xml").read_text()
    return _STYLE.sub(lambda _: f"<!-- style -->\n{style}<!-- end of style -->", svg)


def draw(figure: Path) -> list[Path]:
    """Returns a light and a dark picture of it."""
    subprocess.run(["bash", ROOT / "tools/setup.sh", "figures"], check=True)
    svg = styled(figure.read_text())
    folder = BUILD / "figures"
    folder.mkdir(parents=True, exist_ok=True)
    pictures = []
    for theme, rules in [("light", ""), ("dark", r"\1")]:
        pictures.append(folder / f"{figure.stem}-{theme}.png")
        subprocess.run(
            ["rsvg-convert", "--zoom=1.5", "--output", pictures[-1]],
            input=_DARK.sub(rules, svg).encode(),
            check=True,
        )
    return pictures
