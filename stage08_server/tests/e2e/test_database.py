"""What the server does when its database, or the server itself, goes away."""

from pathlib import Path

from harness import form_request, get_request, new_name, processes_using, wait_until


def test_accounts_get_503_while_the_database_is_down_and_then_work(start, mode, tmp_path):
    owner = start(data_dir=tmp_path / "db")
    server = start(*mode, "--db-socket", owner.database.socket)
    user = server.client().sign_up()

    owner.stop()
    for reply in [user.login(user.name), user.register(new_name()), user.get("/welcome"),
                  user.put("/files/a", b"a")]:
        assert reply.status == 503 and reply.headers["Retry-After"]
    assert server.get("/hello.txt").status == 200

    start(data_dir=tmp_path / "db")
    assert user.get("/welcome").status == 200
    assert user.login(user.name).status == 303


def test_connections_dropped_by_the_database_are_replaced_unnoticed(user, database):
    idle = [row[0] for row in database.query("SHOW PROCESSLIST") if "Sleep" in row]
    assert idle
    database.query("".join(f"KILL {number};" for number in idle))
    assert user.login(user.name).status == 303


def test_killed_private_database_is_started_again(start):
    server = start()
    user = server.client().sign_up()
    server.database.kill()
    wait_until(lambda: user.login(user.name).status == 303, "logins work again")


def test_account_survives_kill_9_just_after_the_303(start, mode):
    server = start(*mode)
    name = server.client().sign_up().name
    server.kill()
    assert start(*mode).client().login(name).status == 303


def test_private_database_does_not_outlive_a_killed_server(start):
    server = start()
    server.kill()
    wait_until(lambda: not processes_using(server.data_dir), "the database has stopped")


def test_login_and_uploads_survive_a_restart(start, tmp_path):
    data_dir = tmp_path / "my data" / ("很长" * 20)  # Too long for a socket's path.
    with start(data_dir=data_dir) as server:
        user = server.client().sign_up()
        assert user.put("/files/a", b"kept").status == 201
    again = start(data_dir=data_dir).client(token=user.token)
    assert again.get("/files/a").body == b"kept"


def test_data_of_release_1_0_0_opens_whole(start, database, tmp_path):
    dump, name = Path(__file__).with_name("release-1.0.0.sql").read_text(), new_name()
    database.query(f"CREATE DATABASE {name}; USE {name};\n{dump}"
                   "UPDATE logins SET expires_at = UNIX_TIMESTAMP() + 3600")
    accounts = database.query("SELECT * FROM accounts", name)
    uploads = tmp_path / "data" / "uploads" / "18cad23c9b6da44663d0981ce5319d39"
    uploads.mkdir(parents=True)
    (uploads / "notes.txt").write_text("kept")

    server = start("--db-socket", database.socket, "--db-name", name)
    assert database.query("SELECT * FROM accounts", name) == accounts
    logged_in = server.client(token="f5c2157e37030052b3d4bbe469790651")
    assert "张三🦀" in logged_in.get("/welcome").text
    assert logged_in.get("/files/notes.txt").text == "kept"
    assert server.client().login("ADA").status == 303
    assert server.client().register("ada", "another password").status == 409
    server.client().sign_up()


def test_reply_for_a_client_that_left_reaches_no_other(server, user, database):
    with database.stalled():
        leavers = [server.connect() for _ in range(4)]
        for connection in leavers:
            connection.send(form_request("/login", user.name))
        database.wait_for_stalled_query()
        for connection in leavers:
            connection.reset()
        server.get("/hello.txt")  # Gives the server a turn in which to close them.
        heirs = [server.connect() for _ in range(8)]  # These get the same descriptors.
        for connection in heirs:
            assert connection.ask(get_request("/hello.txt")).status == 200
    for connection in heirs:
        with connection:
            assert connection.ask(user.head_of("GET", "/welcome")).status == 200
            connection.half_close()
            assert connection.read_until_closed() == b""
