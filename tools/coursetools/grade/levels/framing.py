"""Level 2: where a message ends."""

from contextlib import suppress

from coursetools.grade.check import Failure, Level, Silence
from coursetools.grade.client import get_request
from coursetools.grade.site import random_name, random_text
from coursetools.grade.trial import (Trial, WatchedConnection, expect_file,
                                     expect_refusal, expect_status, step)

LEVEL = Level(2, "Where a message ends", "framing", "06b-framing")
PAUSE = 0.003  # Long enough for a server to read one piece before the next comes.


@LEVEL.check(
    "A request that is cut in two, at any byte, gets the same reply as a whole one.",
    "One read is taken for one request. Keep the bytes, and read until the empty line "
    "has come. The \\r\\n\\r\\n itself may be cut.", "01-buffer")
def split_request(trial: Trial) -> None:
    file = trial.site.add()
    request = get_request(file.url)
    connection = None
    for cut in range(1, len(request)):
        connection = connection or trial.connect()
        with step(f"a cut after byte {cut}"):
            connection.send(request[:cut])
            connection.pause(PAUSE)
            reply = expect_file(connection.ask(request[cut:]), file)
        if reply.is_last:
            connection.close()
            connection = None


@LEVEL.check(
    "A request that arrives one byte at a time gets its reply.",
    "The code reads a fixed number of times, or looks for the empty line only in the "
    "bytes of the last read.", "01-buffer")
def byte_by_byte(trial: Trial) -> None:
    file, connection = trial.site.add(), trial.connect()
    for byte in get_request(file.url):
        connection.pause(PAUSE)
        connection.send(bytes([byte]))
    expect_file(connection.read_reply(), file)


@LEVEL.check(
    "An HTTP/1.1 connection stays open for more requests, also after a 404.",
    "The server closes after each reply, or waits for `Connection: keep-alive`. In "
    "HTTP/1.1, staying open is the default.")
def keep_alive(trial: Trial) -> None:
    connection = trial.connect()
    for file in [trial.site.add() for _ in range(3)]:
        with step("one of six requests on one connection"):
            expect_file(connection.ask(get_request(file.url)), file)
            expect_status(connection.ask(get_request(trial.site.missing())), 404)


@LEVEL.check(
    "After a request with `Connection: close`, in any letter case, the server closes.",
    "The field is ignored, or its name and value are compared with case.")
def connection_close(trial: Trial) -> None:
    file = trial.site.add()
    for field in ("Connection: close", "cOnNeCtIoN:Close"):
        with trial.connect() as connection:
            expect_file(connection.ask(get_request(file.url, field)), file)
            connection.expect_close()


@LEVEL.check(
    "An HTTP/1.0 request needs no `Host`. The server replies, and then closes.",
    "The version is ignored. In HTTP/1.0, closing is the default.")
def http_1_0(trial: Trial) -> None:
    file, connection = trial.site.add(), trial.connect()
    expect_file(connection.ask(f"GET {file.url} HTTP/1.0\r\n\r\n".encode()), file)
    connection.expect_close()


@LEVEL.check(
    "Thirty requests that are sent together get thirty replies, in order.",
    "The buffer is cleared after a request, or the server reads again while a whole "
    "request is still in its buffer.")
def pipelining(trial: Trial) -> None:
    files, connection = [trial.site.add() for _ in range(30)], trial.connect()
    connection.send(b"".join(get_request(file.url) for file in files))
    for number, file in enumerate(files, 1):
        with step(f"request {number} of 30"):
            expect_file(connection.read_reply(), file)


@LEVEL.check(
    "When one and a half requests arrive together, the half is kept for later.",
    "The bytes that follow a request are thrown away. Remove from the buffer only what "
    "the request used.")
def request_and_a_half(trial: Trial) -> None:
    first, second, connection = trial.site.add(), trial.site.add(), trial.connect()
    request = get_request(second.url)
    expect_file(connection.ask(get_request(first.url) + request[:9]), first)
    with step("the second request"):
        expect_file(connection.ask(request[9:]), second)


def expect_body_skipped(trial: Trial, framing: str, pause: bool = False) -> None:
    """Posts a body that looks like a request. `framing` names the field to use."""
    hidden, after, connection = trial.site.add(), trial.site.add(), trial.connect()
    body = get_request(hidden.url)
    field = f"{framing}: {len(body)}"
    if framing == "Transfer-Encoding":
        field = f"{framing}: chunked"
        chunks = [body[:11], b"\r\n\r\n" + body, b""]
        body = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    head = get_request(trial.site.add().url, field, method="POST")
    with suppress(ConnectionError):  # A server may refuse the POST, and close.
        if pause:
            connection.send(head)
            connection.pause(0.1)
        connection.send((b"" if pause else head) + body + get_request(after.url))
    first = connection.reply_or_close()
    if not first:
        raise Failure("the server closed with no reply", "any reply to the POST")
    connection.received = b""
    with step("the GET that follows the body"):
        second = connection.reply_or_close()
        if second and second.body == hidden.content:
            raise Failure("the file that the POST's body names", "the GET's own file")
        if second:
            expect_file(second, after)


@LEVEL.check(
    "The `Content-Length` bytes after a head are its body, and never a new request. A "
    "POST to a file may get any reply, such as 405.",
    "The body stays in the buffer, and is parsed as the next request. Skip it even when "
    "you refuse the method, or close the connection after your reply.")
def body_length(trial: Trial) -> None:
    expect_body_skipped(trial, "Content-Length")


@LEVEL.check(
    "A body that arrives later than its head is still a body.",
    "Only the part of the body that has already arrived is skipped. Remember how many "
    "bytes are still to come.")
def late_body(trial: Trial) -> None:
    expect_body_skipped(trial, "Content-Length", pause=True)


@LEVEL.check(
    "A field's name has no case: `content-LENGTH` frames a body too.",
    "Field names are compared with ==.")
def field_case(trial: Trial) -> None:
    expect_body_skipped(trial, "content-LENGTH")


@LEVEL.check(
    "A chunked body is read to its last chunk, or is refused with 411 or 501 and a "
    "close.",
    "Transfer-Encoding is ignored, so the chunks are parsed as the next request.")
def chunked_body(trial: Trial) -> None:
    expect_body_skipped(trial, "Transfer-Encoding")


@LEVEL.check(
    "A request line that is malformed gets 400 or a close, and the server goes on.",
    "The line is not checked. It must be a method, a target, and HTTP/1.1 or HTTP/1.0, "
    "with one space between them.", "06-http")
def bad_request_line(trial: Trial) -> None:
    url = trial.site.add().url
    for line in (random_name(), f"GET {url} {random_name()}", "\1\2 \0 \3"):
        with trial.connect() as connection:
            connection.send(f"{line}\r\nHost: localhost\r\n\r\n".encode())
            expect_refusal(connection.reply_or_close(), also=(501, 505))
    trial.expect_service("after the bad requests")


@LEVEL.check(
    "A method that the server does not know gets 501, or a 4xx status such as 405.",
    "Every method is treated as GET.")
def unknown_method(trial: Trial) -> None:
    request = get_request(trial.site.add().url, method="BREW")
    status = trial.ask(request).status
    if status != 501 and status // 100 != 4:
        raise Failure(f"status {status}", "status 501, or a 4xx status such as 405")


@LEVEL.check(
    "An HTTP/1.1 request with no `Host`, or with two, gets 400.",
    "The Host fields are not counted. RFC 9112, section 3.2, requires exactly one.")
def one_host(trial: Trial) -> None:
    url = trial.site.add().url
    expect_status(trial.ask(f"GET {url} HTTP/1.1\r\n\r\n".encode()), 400)
    expect_status(trial.get(url, "Host: second"), 400)


@LEVEL.check(
    "A field with a space before its colon gets 400.",
    "The name is trimmed, or the field is ignored. A proxy may read it the other way, "
    "so RFC 9112, section 5.1, requires 400.")
def space_before_colon(trial: Trial) -> None:
    expect_status(trial.get(trial.site.add().url, "Content-Length : 0"), 400)


def expect_400_and_close(trial: Trial, *fields: str) -> None:
    url = trial.site.add().url
    with trial.connect() as connection:
        reply = connection.ask(get_request(url, *fields) + get_request(url))
        expect_status(reply, 400)
        connection.expect_close()


@LEVEL.check(
    "A `Content-Length` that is not all digits gets 400, and the server closes.",
    "atoi and stoi accept a sign and stop at the first letter, and stoi throws. After "
    "the 400 nobody knows where the next request starts, so close.")
def bad_length(trial: Trial) -> None:
    for value in ("-1", "1x", "abc"):
        expect_400_and_close(trial, f"Content-Length: {value}")


@LEVEL.check(
    "Two different `Content-Length` fields get 400, and the server closes.",
    "The fields are kept in a map, where the second replaces the first.")
def two_lengths(trial: Trial) -> None:
    expect_400_and_close(trial, "Content-Length: 1", "Content-Length: 2")


@LEVEL.check(
    "A head of 6 KB is served, or is refused with a status such as 431.",
    "The head must fit in one small array. Browsers with many cookies send this much.")
def long_head(trial: Trial) -> None:
    file = trial.site.add()
    fields = [f"X-{random_name()}: {random_text(1000).decode()}" for _ in range(6)]
    reply = trial.get(file.url, *fields)
    if reply.status not in (400, 413, 431):
        expect_file(reply, file)


def send_until_refused(connection: WatchedConnection, piece: bytes, count: int) -> bool:
    """Whether the server replied, closed or stopped reading before `count` pieces."""
    try:
        for _ in range(count):
            if connection.has_input():
                return True
            connection.send(piece, seconds=0.3)
    except (ConnectionError, Silence):
        return True
    return False


@LEVEL.check(
    "A head that never ends is refused, with 431 or a close, before it reaches 16 MB.",
    "The input buffer has no limit, so one client can use up the memory.")
def endless_head(trial: Trial) -> None:
    with trial.connect() as connection:
        connection.send(get_request(trial.site.add().url)[:-2] + b"X-Long: ")
        # The sockets hold several megabytes that the server has not seen.
        if not send_until_refused(connection, b"a" * (1 << 16), 512):
            raise Failure("the server took 32 MB of one field, and waits for more")
        expect_refusal(connection.reply_or_close())
    trial.expect_service("after the endless head")
