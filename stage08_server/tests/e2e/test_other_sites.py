"""What a page of another site can and cannot make a browser ask of the server."""

import pytest
from harness import new_name


@pytest.mark.parametrize("path", ["/", "/picture", "/login", "/missing"])
def test_unknown_host_gets_421_and_the_cure(default_server, path):
    reply = default_server.get(path, {"Host": "other.example:8080"})
    assert reply.status == 421 and "--allowed-host other.example" in reply.text


@pytest.mark.parametrize("host", ["[::1]:80", "10.0.0.7", "laptop", "app.localhost:80"])
def test_local_name_or_address_is_served(default_server, host):
    assert default_server.get("/", {"Host": host}).status == 200


def test_allowed_host_and_the_trusted_proxy_add_names(start):
    server = start("--no-db", "--allowed-host", "a.example", "--allowed-host",
                   "*.b.example", "--trusted-proxy", "127.0.0.2")

    def status(host, source=None):
        fields = {"Host": host, "X-Forwarded-For": "127.0.0.2"}
        return server.client(source=source).get("/", fields).status

    assert [status("a.example"), status("x.b.example"), status("localhost")] == [200] * 3
    assert [status("c.example"), status("c.example", "127.0.0.2")] == [421, 200]


@pytest.mark.parametrize("site, status", [("same-origin", 303), ("cross-site", 403)])
def test_form_with_a_null_origin_goes_by_sec_fetch_site(default_server, site, status):
    fields = {"Origin": "null", "Sec-Fetch-Site": site}
    assert default_server.client().register(new_name(), headers=fields).status == status
