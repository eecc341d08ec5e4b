"""The test server's parser, and its replies."""

import os
import re
import stat
from dataclasses import dataclass
from urllib.parse import unquote

from fault import fault

TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript",
         "txt": "text/plain", "png": "image/png", "jpg": "image/jpeg"}
cache = {}


class Refusal(Exception):
    """Its argument is a status. The connection closes after the reply."""


@dataclass
class Request:
    method: str
    target: str
    fields: dict
    is_last: bool
    length: int
    body: bytes = b""


@dataclass
class FilePart:
    fd: int
    offset: int
    size: int


def parse_head(head):
    line, *lines = head.decode("latin-1").split("\r\n")
    if not re.fullmatch(r"\w+ \S+ HTTP/1\.[01]", line) and not fault("bad-request-line"):
        raise Refusal(400)
    method, target, version = line.split(" ")
    if method not in ("GET", "HEAD", "POST") and not fault("unknown-method"):
        raise Refusal(501)
    pairs = [text.partition(":")[::2] for text in lines]
    if any(name.endswith(" ") for name, _ in pairs) and not fault("space-before-colon"):
        raise Refusal(400)
    if fault("field-case"):
        pairs = [(name, value) for name, value in pairs if name == name.title()]
    names = [name.lower() for name, _ in pairs]
    fields = {name.lower(): value.strip() for name, value in pairs}
    if version == "HTTP/1.1" and names.count("host") != 1 and not fault("one-host"):
        raise Refusal(400)
    if "transfer-encoding" in fields and not fault("chunked-body"):
        raise Refusal(501)
    if names.count("content-length") > 1 and not fault("two-lengths"):
        raise Refusal(400)
    text = fields.get("content-length", "0")
    if not text.isdigit() and not fault("bad-length"):
        raise Refusal(400)
    length = int(text) if text.isdigit() and not fault("body-length") else 0
    if length > 10_000 and not fault("huge-body"):
        raise Refusal(413)
    option = fields.get("connection", "")
    is_last = ((option if fault("connection-close") else option.lower()) == "close"
               or version == "HTTP/1.0" and not fault("http-1-0") or fault("keep-alive"))
    return Request(method, target, fields, is_last, length)


def head_of(status, length, *fields):
    end = "\n" if fault("status-line") else "\r\n"
    lines = [f"HTTP/1.1 {status} Any", f"Content-Length: {length}", *fields, "", ""]
    return end.join(lines).encode()


def page(status, body=b"text", *fields):
    return [head_of(status, len(body), *fields), body]


def find_path(root, target):
    """The file that a target names, or None if it may not be served."""
    text = target if fault("query") else target.partition("?")[0]
    name = text if fault("percent-decoding") else unquote(text)
    if fault("decode-once"):
        name = unquote(name)
    if fault("zero-byte"):
        name = name.partition("\0")[0]
    if name.endswith("/") and not fault("folder-index"):
        name += "index.html"
    if "\0" in name:
        return None
    path = root + name
    if fault("dot-dot"):
        allowed = os.path.realpath(path).startswith(root)  # With no slash after it.
    elif fault("encoded-dot-dot"):
        allowed = "../" not in text
    elif fault("symbolic-link"):
        allowed = ".." not in name
    else:
        allowed = os.path.realpath(path).startswith(root + "/")
    return path if allowed else None


def find_range(text, size):
    first, last = text.removeprefix("bytes=").split("-")
    if not first:
        return (0, int(last)) if fault("open-range") else (size - int(last), size - 1)
    return int(first), min(int(last or size), size - 1)


def file_reply(root, request):
    """A list of bytes and FileParts."""
    if fault("text-file"):
        return page(200, b"Hello, world!")
    path = find_path(root, request.target)
    if not path:
        return page(403)
    try:
        fd = os.open(path, os.O_RDONLY if fault("fifo") else os.O_NONBLOCK)
    except OSError as error:
        return page(200 if fault("not-found") else
                    404 if isinstance(error, FileNotFoundError) else 503)
    info = os.fstat(fd)
    size = info.st_size
    if not stat.S_ISREG(info.st_mode) or size == 0 and fault("empty-file"):
        if not fault("descriptors-after-errors"):
            os.close(fd)
        return page(404)
    if fault("binary-file", "changed-file", "download-memory", "never-reads"):
        with open(fd, "rb") as file:
            content = file.read()
        if fault("binary-file"):
            content = content.partition(b"\0")[0]
        return page(200, cache.setdefault(path, content) if fault("changed-file")
                    else content)
    ending = os.path.basename(path).split(".", 1)[-1] if fault("media-types") else (
        path.rpartition(".")[2])
    fields = ["Content-Type: " + TYPES.get(ending, "application/octet-stream")]
    status, first, count = 200, 0, size
    if "range" in request.fields:
        first, last = find_range(request.fields["range"], size)
        if first >= size + fault("range-past-the-end"):
            os.close(fd)
            return page(416)
        status, count = 206, last - first + (not fault("closed-range"))
        fields.append(f"Content-Range: bytes {first}-{last}/{size}")
    return [head_of(status, count - fault("reply-length"), *fields),
            FilePart(fd, first, count)]
