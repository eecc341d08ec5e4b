"""Two servers behind nginx, set up with the files shown in docs/reference/deploy.md."""

import gzip
import http.client
import re
import ssl
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest
from harness import Client, new_name, program
from harness.programs import listening, reserved_port, run
from harness.site import BIG, wait_until_cacheable

GUIDE = Path(__file__).resolve().parents[3] / "docs/reference/deploy.md"
# What /etc/nginx/nginx.conf would supply, with every path in the test's folder.
MAIN_CONFIG = """
daemon off; master_process off; pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
    uwsgi_temp_path tmp; scgi_temp_path tmp;
    include site.conf;
}
"""


def from_guide(language, replacements):
    [text] = re.findall(f"```{language}\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    for old, new in replacements.items():
        assert old in text, f"the guide no longer has {old}"
        text = text.replace(old, str(new))
    return text


class TlsClient(Client):
    def __init__(self, port, certificate, **options):
        super().__init__(port, **options)
        self.context = ssl.create_default_context(cafile=certificate)

    def open(self):
        return http.client.HTTPSConnection(self.host, self.port, context=self.context,
                                           **self.options)


@pytest.fixture
def start_together(start, database, tmp_path):
    """Starts servers at the same moment, on one empty database and one upload folder."""
    def start_servers(count, *flags):
        name = new_name()
        (tmp_path / "server.toml").write_text(from_guide("toml", {
            'db-host = "127.0.0.1"': f'db-socket = "{database.socket}"',
            'db-name = "webserver"': f'db-name = "{name}"',
            "/srv/webserver/uploads": tmp_path / "uploads"}))
        servers = [start("--config", tmp_path / "server.toml", *flags, wait=False,
                         data_dir=tmp_path / f"{name}-{i}") for i in range(count)]
        for server in servers:
            server.wait_until_serving()
        assert len(database.query("SELECT version FROM schema_version", name)) == 1
        return servers
    return start_servers


class Site:
    def __init__(self, servers, port, folder, changes):
        self.servers, self.port, self.certificate = servers, port, folder / "cert.pem"
        self.origin = f"https://127.0.0.1:{port}"
        run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
            "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test", "-addext",
            "subjectAltName=IP:127.0.0.1", "-keyout", folder / "key.pem",
            "-out", self.certificate)
        (folder / "nginx.conf").write_text(MAIN_CONFIG)
        (folder / "site.conf").write_text(from_guide("nginx", {
            "127.0.0.1:8081": f"127.0.0.1:{servers[0].port}",
            "127.0.0.1:8082": f"127.0.0.1:{servers[1].port}",
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/ssl/webserver": folder} | changes))

    def client(self, **options):
        return TlsClient(self.port, self.certificate, **options)


@contextmanager
def behind_nginx(servers, folder, changes):
    with reserved_port() as port:
        site = Site(servers, port, folder, changes)
        with listening(port, "nginx", "-p", folder, "-e", "stderr",
                       "-c", folder / "nginx.conf"):
            yield site


@pytest.fixture
def site(start_together, tmp_path):
    with behind_nginx(start_together(2), tmp_path, {}) as site:
        yield site


@pytest.fixture(params=[{}, {" max_fails=0": ""}], ids=["guide", "counting-failures"])
def impatient_site(request, start_together, tmp_path, root):
    servers = start_together(2, "--root", root, "--idle-timeout", 1)
    with behind_nginx(servers, tmp_path, request.param) as site:
        yield site


def test_servers_may_start_at_once_on_an_empty_database(start_together):
    for _ in range(5):
        servers = start_together(3)
        name = servers[0].client().sign_up().name
        assert [server.client().login(name).status for server in servers] == [303] * 3


def test_login_is_good_on_both_servers_until_logout_ends_it_on_both(site):
    user = site.client().sign_up()
    direct = [server.client(token=user.token) for server in site.servers]
    assert [client.get("/welcome").status for client in direct] == [200, 200]
    assert user.logout().redirect == (303, "/")
    assert [client.get("/welcome").status for client in direct] == [303, 303]


def test_nginx_uses_both_servers(site):
    for _ in range(4):
        site.client().get("/who-answers")
    assert all(server.wait_for_log("/who-answers") for server in site.servers)


def test_site_answers_to_its_public_name(site):
    fields = {"Host": "www.example.org", "Origin": "https://www.example.org"}
    assert site.client().get("/picture", fields).status == 200
    assert site.client().register(new_name(), headers=fields).status == 303


def test_both_servers_accept_the_validators_of_either(start_together, root):
    first, second = start_together(2, "--root", root)
    user = first.client().sign_up()
    user.put("/files/a", b"mine")
    wait_until_cacheable(root / "big.bin")
    for path in ["/hello.txt", "/big.bin", "/files/a"]:
        sent = user.get(path).headers
        for fields, status in [({"If-None-Match": sent["ETag"]}, 304),
                               ({"If-Modified-Since": sent["Last-Modified"]}, 304),
                               ({"If-Range": sent["ETag"], "Range": "bytes=1-1"}, 206)]:
            assert second.client(token=user.token).get(path, fields).status == status


def test_long_addresses_do_not_take_the_site_down(impatient_site):
    client = impatient_site.client()
    # If the server escapes the quotes, they take three times the room.
    texts = ["a" * size for size in [3700, 3780, 3900, 4000, 4200, 8000]] + ['"' * 1400]
    for path in ["/sub?", "/files?", "/files/", "/welcome?", "/login?next=/"]:
        for text in texts:
            reply = client.get(path + text, {"Accept": "text/html"})
            assert reply.status < 500, (path, len(text))
    assert client.get("/sub?" + "a" * 1000).redirect == (301, "/sub/?" + "a" * 1000)


def test_bodies_that_stop_do_not_take_the_site_down(impatient_site):
    user = impatient_site.client().sign_up()
    fields = {"Cookie": f"session={user.token}", "Content-Length": "1000"}
    with ExitStack() as stack:
        connections = []
        for method, path in [("POST", "/login"), ("PUT", "/files/a"), ("GET", "/")] * 2:
            connections.append(stack.enter_context(closing(user.open())))
            connections[-1].request(method, path, b"the start", fields)
        assert [each.getresponse().status for each in connections] == [408] * 6
    assert user.get("/hello.txt").status == 200


def test_browser_form_passes_the_origin_check_and_gets_a_secure_cookie(site):
    reply = site.client().register(new_name(), headers={"Origin": site.origin})
    assert reply.redirect == (303, "/welcome")
    assert "; Secure" in reply.headers["Set-Cookie"]
    other_port = {"Origin": "https://127.0.0.1"}
    assert site.client().register(new_name(), headers=other_port).status == 403


@pytest.mark.parametrize("victim", [0, 1])
def test_killing_one_server_loses_no_account_or_upload(site, victim):
    user = site.servers[victim].client().sign_up()
    assert user.put("/files/a", BIG).status == 201
    site.servers[victim].kill()
    for _ in range(3):
        client = site.client()
        assert client.login(user.name).status == 303
        assert client.get("/files/a").body == BIG


def test_large_upload_passes_through_nginx(site):
    user = site.client().sign_up()
    assert user.put("/files/my%20%25%20file", BIG).status == 201
    for server in site.servers:
        assert server.client(token=user.token).get("/files/my%20%25%20file").body == BIG


def test_failed_logins_of_one_client_do_not_lock_out_another(site):
    name = site.client().sign_up().name
    guesser = site.client(source="127.0.0.2")
    # Each server counts for itself, and a made-up address must not help.
    statuses = [guesser.login(name, "a guess", {"X-Forwarded-For": f"127.0.1.{i}"}).status
                for i in range(22)]
    assert statuses == [403] * 20 + [429] * 2
    assert site.client(source="127.0.0.3").login(name).status == 303


def test_nginx_adds_http_2_and_compression(site):
    assert run("curl", "-fsS", "--cacert", site.certificate, "-o", "/dev/null",
               "-w", "%{http_version}", site.origin) == b"2"
    packed = site.client().get("/_/style.css", {"Accept-Encoding": "gzip"})
    assert gzip.decompress(packed.body) == site.servers[0].get("/_/style.css").body


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "webserver@8081.service"
    unit.write_text(from_guide("ini", {"/usr/bin/webserver": f'"{program()}"'}))
    run("systemd-analyze", "verify", "--recursive-errors=no", unit)
