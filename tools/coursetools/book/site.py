"""Builds the pages into a site with MkDocs, and serves it.

The pages are written for GitHub, where a link may lead to any file of the course. So
MkDocs is given a copy, in which each linked source file has become a page too.
"""

import json
import os
import shutil
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from coursetools.book.links import local_links
from coursetools.book.pages import DOCS
from coursetools.project import BUILD, ROOT, CourseError

THEME = ROOT / "tools/book"
PICTURES = (".svg", ".png", ".jpg", ".gif", ".mp4")
LANGUAGES = {".h": "cpp", ".txt": "cmake", ".patch": "diff", "": "text"}
# The navigation after the preface, in reading order. 05-epoll sorts before 05b-NAME.
SECTIONS = {
    "Chapters": ["[0-9]*"],
    "From scratch": ["from-scratch", "levels/*"],
    "Around the chapters": [
        "interview",
        "editor",
        "debugging",
        "troubleshooting",
        "benchmarks",
        "coming-from",
        "glossary",
    ],
    "Reference": ["reference/course", "reference/flags", "reference/*"],
    "Changing the course": ["CONTRIBUTING", "writing"],
}


def build(folder: Path = BUILD / "book") -> Path:
    """Returns the folder of the finished site."""
    subprocess.run(["bash", ROOT / "tools/setup.sh", "book"], check=True)
    pages = folder / "pages"
    shutil.rmtree(pages, ignore_errors=True)
    _copy_with_links(sorted(DOCS.rglob("*.md")), pages)
    shutil.copy(THEME / "book.css", pages)
    config = folder / "mkdocs.yml"
    config.write_text(f"{(THEME / 'mkdocs.yml').read_text()}nav: {json.dumps(_nav())}\n")
    subprocess.run(["mkdocs", "build", "--quiet", "--config-file", config], check=True)
    return folder / "site"


def serve(site: Path, port: int) -> None:
    handler = partial(SimpleHTTPRequestHandler, directory=str(site))
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), handler)
    except (OSError, OverflowError) as error:
        raise CourseError(f"cannot use port {port} ({error}); try --port 0") from None
    with server:
        url = f"http://127.0.0.1:{server.server_port}/"
        print(f"The book is at {url} (Ctrl-C stops it)", flush=True)
        server.serve_forever()


def _nav() -> list[object]:
    nav: list[object] = [_titled("index.md")]
    for section, patterns in SECTIONS.items():
        files = (file for name in patterns for file in sorted(DOCS.glob(f"{name}.md")))
        pages = dict.fromkeys(str(file.relative_to(DOCS)) for file in files)
        if pages:
            nav.append({section: [*map(_titled, pages)]})
    return nav


def _titled(page: str) -> dict[str, str]:
    heading = (DOCS / page).read_text().partition("\n")[0]
    return {heading.lstrip("# ").replace("`", ""): page}


def _place(file: Path) -> Path:
    """Where a file of the course goes among the site's pages."""
    if file.is_relative_to(DOCS):
        place = file.relative_to(DOCS)
    else:
        place = "source" / file.relative_to(ROOT)
    place = Path(*(part.lstrip(".") for part in place.parts))  # MkDocs skips dotfiles.
    if file.is_dir():
        return place / "folder.md"
    return place if file.suffix in (".md", *PICTURES) else Path(f"{place}.md")


def _as_markdown(file: Path) -> str:
    if file.suffix == ".md":
        # GitHub reads Markdown inside HTML unasked; MkDocs has to be told.
        return file.read_text().replace("<details>", '<details markdown="1">')
    title = f"# `{file.relative_to(ROOT)}`\n\n"
    if file.is_dir():
        names = sorted(entry.name for entry in file.glob("[!._]*"))
        return title + "".join(f"- [`{name}`]({name})\n" for name in names)
    language = LANGUAGES.get(file.suffix, file.suffix[1:])
    return f"{title}`````{language}\n{file.read_text(errors='replace')}`````\n"


def _copy_with_links(waiting: list[Path], pages: Path) -> None:
    while waiting:
        file = waiting.pop()
        copy = pages / _place(file)
        if copy.exists():
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        if file.suffix in PICTURES:
            shutil.copy(file, copy)
            continue
        text = _as_markdown(file)
        page = file / "folder.md" if file.is_dir() else file
        for link in reversed(list(local_links(page, text))):
            if link.file.exists() and link.file.is_relative_to(ROOT):
                waiting.append(link.file)
                target = os.path.relpath(pages / _place(link.file), copy.parent)
                anchor = f"#{link.anchor}" if link.anchor else ""
                text = text[:link.span[0]] + target + anchor + text[link.span[1]:]
        copy.write_text(text)
