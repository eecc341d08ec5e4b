"""Level 9: accounts on MySQL."""

import base64
import hashlib
import html
from dataclasses import dataclass, field
from urllib.parse import quote

from coursetools.grade.check import Failure, Level
from coursetools.grade.client import FORM, Reply, form_request, get_request, post_request
from coursetools.grade.database import Database
from coursetools.grade.site import random_name
from coursetools.grade.trial import Trial, expect_file, expect_status, step

LEVEL = Level(9, "Accounts on MySQL", "accounts", "08-server",
              needs=("root", "db_socket"))
ACCEPTED = (303, 302)
REFUSED = (403, 401)
BUSY = (429, 503)


@dataclass(frozen=True)
class User:
    name: str = field(default_factory=random_name)
    password: str = field(default_factory=lambda: random_name() + random_name())

    def form(self, path: str) -> bytes:
        return form_request(path, self.name, self.password)


def database_of(trial: Trial) -> Database:
    assert trial.subject.database
    return trial.subject.database


def sign_up(trial: Trial, user: User | None = None) -> User:
    user = user or User()
    expect_status(trial.ask(user.form("/register")), *ACCEPTED)
    return user


def log_in(trial: Trial, user: User) -> str:
    """Returns the Cookie field that a browser would send from now on."""
    reply = expect_status(trial.ask(user.form("/login")), *ACCEPTED)
    cookies = [text.partition(";")[0] for text in reply.headers.get_all("Set-Cookie", [])]
    if not cookies:
        raise Failure("no Set-Cookie field", "a cookie that stands for this login")
    return "Cookie: " + "; ".join(cookies)


def expect_no_login(trial: Trial, user: User) -> None:
    expect_status(trial.ask(user.form("/login")), *REFUSED)


def expect_greeting(trial: Trial, cookie: str, user: User) -> Reply:
    reply = expect_status(trial.get("/welcome", cookie), 200)
    if user.name not in html.unescape(reply.body.decode(errors="replace")):
        raise Failure("a page without that name", f"a page with the name {user.name}")
    return reply


def expect_no_greeting(trial: Trial, *fields: str) -> None:
    expect_status(trial.get("/welcome", *fields), *ACCEPTED, *REFUSED)


@LEVEL.check(
    "`POST /register` with a new `username` and a `password` gets 303, and the name is "
    "then in the database.",
    "The route is missing, or the account is kept only in memory, or the INSERT is not "
    "committed.", "04-sqlpool")
def register(trial: Trial) -> None:
    user = sign_up(trial)
    if user.name.encode() not in database_of(trial).dump():
        raise Failure(f"no table holds the name {user.name}")


@LEVEL.check(
    "`POST /login` with the right password gets 303 and a cookie. With that cookie, "
    "`GET /welcome` gets 200 and a page with the user's name.",
    "The cookie is not set or not found again, or the server remembers only the last "
    "user who logged in. The Cookie field may hold other cookies too.")
def login(trial: Trial) -> None:
    users = [sign_up(trial), sign_up(trial)]
    for user, cookie in [(user, log_in(trial, user)) for user in users]:
        expect_greeting(trial, cookie.replace(": ", ": theme=dark; ", 1), user)


@LEVEL.check(
    "A wrong password and an unknown name both get 403.",
    "The password is not compared, or only its start is, or an empty result is not "
    "handled.")
def wrong_password(trial: Trial) -> None:
    user = sign_up(trial)
    expect_no_login(trial, User(user.name, user.password[:-1]))
    expect_no_login(trial, User(random_name(), user.password))


@LEVEL.check(
    "Registering a name that is taken gets 409, and the first password stays.",
    "The name has no UNIQUE key, or error 1062 is not told apart from other errors.")
def name_taken(trial: Trial) -> None:
    user = sign_up(trial)
    expect_status(trial.ask(User(user.name).form("/register")), 409)
    log_in(trial, user)


@LEVEL.check(
    "Without a cookie that the server gave out, `GET /welcome` gets 303 or 403.",
    "The cookie is the user's name or number, which anyone can write. Make it a long "
    "random token, and look it up.")
def forged_cookie(trial: Trial) -> None:
    user, other = sign_up(trial), sign_up(trial)
    cookie = log_in(trial, user)
    expect_no_greeting(trial)
    name = cookie.partition("=")[0]
    for value in (other.name, "1", "0" * 64, ""):
        expect_no_greeting(trial, f"{name}={value}")


@LEVEL.check(
    "`POST /logout` gets 303, and the old cookie then opens nothing.",
    "Only the browser is told to drop the cookie. Forget the token on the server too.")
def logout(trial: Trial) -> None:
    cookie = log_in(trial, sign_up(trial))
    expect_status(trial.ask(post_request("/logout", b"", cookie)), *ACCEPTED)
    expect_no_greeting(trial, cookie)


@LEVEL.check(
    "Names and passwords may hold `&`, `=`, `+`, `%`, spaces, Chinese and emoji.",
    "The form is decoded before it is split, or + is not read as a space, or the "
    "connection or the column is not utf8mb4.", "06-http")
def form_decoding(trial: Trial) -> None:
    user = sign_up(trial, User(random_name() + "&=+ %41张🦀", "&=+ %41密" + random_name()))
    body = f"password={quote(user.password)}&username={quote(user.name)}".encode()
    with step("the same form in another order, with %20 for a space"):
        reply = trial.ask(post_request("/login", body, f"Content-Type: {FORM}"))
        expect_status(reply, *ACCEPTED)
    expect_greeting(trial, log_in(trial, user), user)


@LEVEL.check(
    "A form that is cut inside the password is read to its end.",
    "The handler runs before Content-Length bytes have come.", "06b-framing")
def split_form(trial: Trial) -> None:
    user, connection = User(), trial.connect()
    request = user.form("/register")
    connection.send(request[:-8])
    connection.pause(0.1)
    expect_status(connection.ask(request[-8:]), *ACCEPTED)
    expect_no_login(trial, User(user.name, user.password[:-8]))
    log_in(trial, user)


@LEVEL.check(
    "Quotes and SQL in a name are only text.",
    "The SQL is built by joining strings. Use a prepared statement.", "04-sqlpool")
def sql_injection(trial: Trial) -> None:
    user = sign_up(trial)
    for name in (f"{user.name}' -- ", f'{user.name}" -- ', "' OR '1'='1"):
        expect_no_login(trial, User(name, user.password))
    quoted = sign_up(trial, User(random_name() + "'\"\\"))
    expect_greeting(trial, log_in(trial, quoted), quoted)


@LEVEL.check(
    "HTML in a name, such as `<b>`, is shown as text.",
    'The name goes into the page as it is. Write &amp; for &, &lt; for <, &gt; for >, '
    'and &quot; for ".')
def markup_in_name(trial: Trial) -> None:
    user = sign_up(trial, User(f"<b>{random_name()}</b>"))
    reply = expect_greeting(trial, log_in(trial, user), user)
    if user.name.encode() in reply.body and (
            reply.headers.get("Content-Type", "")[:10].lower() != "text/plain"):
        raise Failure(f"a page that holds {user.name}", "&lt;b&gt; in its place")


@LEVEL.check(
    "Of eight clients that register one name at once, one gets 303 and the others 409.",
    "A SELECT looks for the name, and an INSERT follows. Another client fits between "
    "them. Let a UNIQUE key decide.")
def registration_race(trial: Trial) -> None:
    name = random_name()
    rivals = [(User(name), trial.connect()) for _ in range(8)]
    with database_of(trial).frozen():  # So that all eight are under way together.
        for user, connection in rivals:
            connection.send(user.form("/register"))
        trial.patience.pause(0.1)
    statuses = [expect_status(connection.read_reply(), *ACCEPTED, 409, *BUSY).status
                for _, connection in rivals]
    winners = [user for (user, _), status in zip(rivals, statuses) if status in ACCEPTED]
    if len(winners) != 1:
        raise Failure(f"the statuses {statuses}", "exactly one 303")
    log_in(trial, winners[0])


@LEVEL.check(
    "The database holds no password: not as text, hex or Base64, and not as an MD5 or "
    "SHA hash without a salt.",
    "Store a salted, slow hash, such as the Argon2id of libsodium's crypto_pwhash_str.")
def stored_password(trial: Trial) -> None:
    password = sign_up(trial).password.encode()
    rows = database_of(trial).dump()
    forms = {"the password": password} | {
        f"the unsalted {name} of the password": hashlib.new(name, password).digest()
        for name in ("md5", "sha1", "sha256", "sha512")}
    for what, value in forms.items():
        spellings = [value, value.hex().encode(), value.hex().upper().encode(),
                     base64.b64encode(value).rstrip(b"=")]
        if any(spelling in rows for spelling in spellings):
            raise Failure(f"a table holds {what}", "only a salted hash")


@LEVEL.check(
    "While logins wait for the database, files are still served.",
    "The query runs on the thread that serves files. Give SQL its own threads, and post "
    "the result back to the loop.", "03-threadpool")
def slow_database(trial: Trial) -> None:
    user = sign_up(trial)
    connections = [trial.connect() for _ in range(8)]
    with database_of(trial).frozen():
        for connection in connections:
            connection.send(user.form("/login"))
        trial.patience.pause(0.1)
        for _ in range(8):
            trial.expect_service("while eight logins wait for the database")
    for connection in connections:
        expect_status(connection.read_reply(), *ACCEPTED, *BUSY)


@LEVEL.check(
    "A file that is asked for behind a login, on one connection, is sent after it.",
    "The next request is handled while a worker still has the one before. Pause the "
    "connection until the result is back.", "06b-framing")
def order_behind_login(trial: Trial) -> None:
    user, file, connection = sign_up(trial), trial.site.add(), trial.connect()
    reply = connection.ask(user.form("/login") + get_request(file.url))
    expect_status(reply, *ACCEPTED)
    expect_file(connection.read_reply(), file)


@LEVEL.check(
    "When a client leaves during its login, no other client gets the reply.",
    "The worker names its connection by descriptor or by pointer, and a new client has "
    "that number now. Use an id that is never used twice.", "05d-threads")
def late_reply(trial: Trial) -> None:
    user, file = sign_up(trial), trial.site.add()
    with database_of(trial).frozen():
        leaving = [trial.connect() for _ in range(2)]
        for connection in leaving:
            connection.send(user.form("/login"))
        trial.patience.pause(0.1)
        for connection in leaving:
            connection.reset()
        trial.patience.pause(0.1)
        newcomers = [trial.connect() for _ in range(8)]
        for connection in newcomers:
            connection.send(get_request(file.url)[:10])
        trial.patience.pause(0.1)
    log_in(trial, user)  # By now the two earlier logins have most likely ended too.
    trial.patience.pause(0.1)
    for connection in newcomers:
        with step("a client that connected after another had left during its login"):
            expect_file(connection.ask(get_request(file.url)[10:]), file)


@LEVEL.check(
    "An account is still there after the server is killed and started again.",
    "The table is dropped at start, or creating it fails the second time, or the "
    "password's hash depends on something that was only in memory.", "04-sqlpool")
def server_restart(trial: Trial) -> None:
    user = sign_up(trial)
    with step("a login after the server was killed and started again"):
        trial.subject.restart()
        log_in(trial, user)


@LEVEL.check(
    "After the database restarts, logins work again. The first few may get 503.",
    "A connection that has died is used for ever. After an unexpected error, close it "
    "and connect again.", "04-sqlpool")
def database_restart(trial: Trial) -> None:
    user = sign_up(trial)
    database_of(trial).restart()
    with step("a login after the database restarted"):
        for _ in range(20):
            if trial.ask(user.form("/login")).status < 500:
                break
            trial.patience.pause(0.04)
        log_in(trial, user)
