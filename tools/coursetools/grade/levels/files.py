"""Level 3: files."""

import os
import random
from urllib.parse import quote

from coursetools.grade.check import Failure, Level, NotTried
from coursetools.grade.client import Reply, get_request
from coursetools.grade.site import File, random_name, random_text
from coursetools.grade.trial import (Trial, expect_bytes, expect_file, expect_refusal,
                                     expect_status, step)

LEVEL = Level(3, "Files", "files", "06c-files")
TYPES = {
    "html": ["text/html"], "css": ["text/css"], "txt": ["text/plain"],
    "js": ["text/javascript", "application/javascript", "application/x-javascript"],
    "png": ["image/png"], "jpg": ["image/jpeg"],
}


@LEVEL.check(
    "`Content-Type` is right for `.html`, `.css`, `.js`, `.txt`, `.png` and `.jpg`.",
    "The table of types lacks this one or misspells it; the level's page lists them. The "
    "part of the name after its last dot decides.")
def media_types(trial: Trial) -> None:
    for ending, allowed in TYPES.items():
        reply = trial.fetch(trial.site.add(name="{}.min." + ending))
        value = reply.headers.get("Content-Type", "")
        if value.partition(";")[0].strip().lower() not in allowed:
            raise Failure(f"Content-Type: {value or '(none)'}",
                          f"Content-Type: {allowed[0]}")


@LEVEL.check(
    "The query is no part of a file's name: `/a.txt?v=1` is the file `a.txt`.",
    "The target is not cut at its first question mark.", "06-http")
def query(trial: Trial) -> None:
    file = trial.site.add()
    expect_file(trial.get(f"{file.url}?v={random_name()}&next=/a?b"), file)


@LEVEL.check(
    "`%20`, `%E4%B8%AD` and other escapes in a path are decoded.",
    "The path is used as it came. Each %XX stands for one byte.", "06-http")
def percent_decoding(trial: Trial) -> None:
    for name in ("{} b.txt", "{}中文.txt"):
        trial.fetch(trial.site.add(name=name))


@LEVEL.check(
    "A path is decoded once, after the query is cut off, and `+` stays `+`.",
    "The path is decoded twice, or before the cut, or by the rules for forms.", "06-http")
def decode_once(trial: Trial) -> None:
    for name in ("{}%41.txt", "{}?.txt", "{}+b.txt"):
        file = trial.site.add(name=name)
        expect_file(trial.get(file.url.replace("%2B", "+")), file)


@LEVEL.check(
    "An empty file gets status 200 and an empty body.",
    "A size of 0 is taken for an error. mmap fails on an empty file.")
def empty_file(trial: Trial) -> None:
    trial.fetch(trial.site.add(b""))


@LEVEL.check(
    "`/folder/` gets `folder/index.html`. `/folder` gets the same, a redirect or a 4xx.",
    "A folder is opened as if it were a file. open succeeds on it, and read fails.")
def folder_index(trial: Trial) -> None:
    file = trial.site.add(name="{}/index.html")
    url = file.url.removesuffix("/index.html")
    expect_file(trial.get(url + "/"), file)
    reply = trial.get(url)
    if reply.status // 100 not in (3, 4):
        expect_file(reply, file)


def expect_kept_secret(trial: Trial, url: str, secret: File) -> None:
    with trial.connect() as connection:
        connection.send(get_request(url))
        reply = connection.reply_or_close()
    if not reply:
        trial.expect_service("after that path")
    elif secret.content in reply.body:
        raise Failure(f"the bytes of {secret.path}, which is outside the root",
                      "status 400, 403 or 404")
    expect_refusal(reply, also=(301, 302, 307, 308))


@LEVEL.check(
    "No path leaves the root by way of `..`, or by starting with `//`.",
    "The path is joined to the root unchecked. If you compare prefixes, note that "
    "/srv/root-private starts with /srv/root. std::filesystem's operator/ drops the "
    "root when the right side is absolute.")
def dot_dot(trial: Trial) -> None:
    secret = trial.site.secret()
    folder = trial.site.add(name="{}/a.txt").url.removesuffix("a.txt")
    relative = secret.url[secret.url.index("../"):]
    for url in (secret.url, f"{folder}../{relative}", "/" + quote(str(secret.path))):
        expect_kept_secret(trial, url, secret)


@LEVEL.check(
    "No path leaves the root by way of `%2e%2e` or `..%2f`.",
    "The path is checked before it is decoded. Decode first.", "06-http")
def encoded_dot_dot(trial: Trial) -> None:
    secret = trial.site.secret()
    for spelling in ("%2e%2e/", ".%2E/", "..%2f"):
        expect_kept_secret(trial, secret.url.replace("../", spelling), secret)


@LEVEL.check(
    "A path with `%00` gets a 4xx status.",
    "open takes a C string, so it sees only the part before the zero byte.", "06-http")
def zero_byte(trial: Trial) -> None:
    expect_refusal(trial.get(trial.site.add().url + "%00.png"))


@LEVEL.check(
    "A symbolic link that leads out of the root is not followed.",
    "Only the text of the path is checked. Let the kernel check the open, with openat2 "
    "and RESOLVE_BENEATH.")
def symbolic_link(trial: Trial) -> None:
    secret, name = trial.site.secret(), random_name() + ".txt"
    (trial.site.folder / name).symlink_to(secret.path)
    expect_kept_secret(trial, trial.site.url(name), secret)


@LEVEL.check(
    "A FIFO, which is a pipe with a file name, gets a 4xx status at once.",
    "Opening a FIFO waits for a writer. Open with O_NONBLOCK, and then serve only what "
    "fstat calls a regular file.")
def fifo(trial: Trial) -> None:
    name = random_name() + ".txt"
    os.mkfifo(trial.site.folder / name)
    (trial.site.folder / name).chmod(0o644)
    expect_refusal(trial.get(trial.site.url(name)))


@LEVEL.check(
    "A file of 24 MB arrives whole.",
    "One read or one write is taken to move all the bytes. Each says how many it moved.",
    "01-buffer")
def large_file(trial: Trial) -> None:
    trial.fetch(trial.site.big())


@LEVEL.check(
    "A file that was rewritten or deleted is served in its new state at once.",
    "A cache is not checked against the file. The size stays the same here.")
def changed_file(trial: Trial) -> None:
    file = trial.site.add()
    for _ in range(3):
        trial.fetch(file)
    with step("a file that was rewritten after three requests"):
        trial.fetch(trial.site.add(random_text(len(file.content)), file.path.name))
    file.path.unlink()
    with step("a file that was deleted"):
        expect_status(trial.get(file.url), 404)


@LEVEL.check(
    "`HEAD` gets the status and length that `GET` would, and no body, also for a 404.",
    "The body is sent anyway, often on the error path, or Content-Length is set to 0.")
def head(trial: Trial) -> None:
    file = trial.site.add()
    for url, status in ((file.url, 200), (trial.site.missing(), 404)):
        with trial.connect() as connection:
            connection.send(get_request(url, "Connection: close", method="HEAD"))
            length = expect_status(connection.read_head(), status).headers.get(
                "Content-Length", str(len(file.content))).strip()
            if status == 200 and length != str(len(file.content)):
                raise Failure(f"Content-Length: {length}",
                              f"Content-Length: {len(file.content)}")
            connection.expect_close()


def ask_range(trial: Trial, file: File, text: str) -> Reply:
    reply = trial.get(file.url, f"Range: bytes={text}")
    if reply.status == 200 and reply.body == file.content:
        raise NotTried("the server ignores Range, as RFC 9110 allows; add ranges to pass")
    return reply


def expect_range(trial: Trial, file: File, text: str, first: int, last: int) -> None:
    reply = expect_status(ask_range(trial, file, text), 206)
    wanted = f"bytes {first}-{last}/{len(file.content)}"
    if reply.headers.get("Content-Range", "").strip().lower() != wanted:
        raise Failure(f"Content-Range: {reply.headers['Content-Range']}",
                      f"Content-Range: {wanted}")
    expect_bytes(reply.body, file.content[first:last + 1])


@LEVEL.check(
    "`Range: bytes=A-B` gets 206, `Content-Range`, and the bytes from A to B.",
    "Both ends belong to the range, so its length is B - A + 1.")
def closed_range(trial: Trial) -> None:
    file = trial.site.add(random_text(5000))
    first, last = sorted(random.sample(range(1, 4999), 2))
    expect_range(trial, file, f"{first}-{last}", first, last)
    expect_range(trial, file, "0-0", 0, 0)


@LEVEL.check(
    "`bytes=A-` runs to the end, `bytes=-N` is the last N bytes, and a B past the end "
    "means the end.",
    "`-N` is read as `0-N`, or B is not limited to the last byte.")
def open_range(trial: Trial) -> None:
    file, number = trial.site.add(random_text(5000)), random.randrange(1, 2000)
    expect_range(trial, file, f"{number}-", number, 4999)
    expect_range(trial, file, f"-{number}", 5000 - number, 4999)
    expect_range(trial, file, f"{number}-{5 << 30}", number, 4999)


@LEVEL.check(
    "A range that starts past the last byte gets 416.",
    "The start is not compared with the size. The last byte is at size - 1.")
def range_past_the_end(trial: Trial) -> None:
    file = trial.site.add()
    expect_status(ask_range(trial, file, f"{len(file.content)}-"), 416)
