"""Every route and socket, through every way of being let in or turned away."""

import json
import re
import socket

import pytest
from serving import PATIENCE, TOKEN, eventually, ok, refused
from websockets.exceptions import InvalidStatus

M = "/api/machines/{id}"
L = "/api/lessons/{name}"
# Method, path, body, and the status for someone who is let in.
ROUTES = [
    ("POST", "/api/machines", "{}", 200),
    ("GET", "/api/machines", None, 200),
    ("GET", M, None, 200),
    ("DELETE", M, None, 200),
    ("POST", f"{M}/calls", '{"do": "1 + 1"}', 200),
    ("POST", f"{M}/advance", '{"detail": "phase"}', 200),
    ("POST", f"{M}/cancel", None, 200),
    ("GET", f"{M}/state", None, 200),
    ("GET", f"{M}/steps", None, 200),
    ("GET", f"{M}/calls", None, 200),
    ("GET", f"{M}/program", None, 200),
    ("GET", f"{M}/check", None, 200),
    ("GET", f"{M}/last_change", None, 400),
    ("POST", f"{M}/branch", '{"step": 0}', 200),
    ("POST", f"{M}/twin", '{"design": "none"}', 400),
    ("GET", f"{M}/compare", None, 400),
    ("GET", f"{M}/journal", None, 200),
    ("GET", f"{M}/disk", None, 400),
    ("POST", f"{M}/workload", '{"name": "clear"}', 200),
    ("GET", f"{M}/measure", None, 200),
    ("POST", f"{M}/churn", '{"count": -1}', 400),
    ("POST", f"{M}/pause", None, 200),
    ("POST", f"{M}/process/run", None, 400),
    ("POST", f"{M}/process/next", None, 400),
    ("POST", f"{M}/explore", '{"preemptions": -1}', 400),
    ("DELETE", f"{M}/explore", None, 200),
    ("POST", f"{M}/explore/open", None, 409),
    ("POST", "/api/open", "title: t\nsteps:\n  - do: owner(0)\n", 200),
    ("GET", "/api/examples", None, 200),
    ("POST", "/api/examples/{name}", None, 404),
    ("GET", "/api/source", None, 200),
    ("GET", "/api/source/{path}", None, 404),
    ("GET", f"{M}/source", None, 200),
    ("GET", f"{M}/source/{{path}}", None, 404),
    ("GET", "/api/apps", None, 200),
    ("POST", "/api/apps", '{"name": "a.txt", "source": ""}', 400),
    ("POST", "/api/kernels", "text", 400),
    ("GET", f"{M}/halt", None, 409),
    ("GET", "/api/gdb", None, 200),
    ("POST", f"{M}/batch", '{"calls": [{"do": "1"}]}', 200),
    ("GET", f"{M}/wait", None, 200),
    ("GET", f"{M}/samples", None, 200),
    ("POST", f"{M}/keep", None, 200),
    ("DELETE", "/api/lease/{id}", None, 404),
    ("GET", "/api/client.zip", None, 200),
    ("GET", "/api/client/completions", None, 200),
    ("GET", "/api/scripts", None, 200),
    ("GET", "/api/benchmarks", None, 200),
    ("POST", "/api/benchmarks", '{"benchmarks": ["none"]}', 400),
    ("DELETE", "/api/benchmarks", None, 200),
    ("GET", "/api/course", None, 200),
    ("PUT", "/api/course/student", '{"student": ""}', 200),
    ("GET", L, None, 404),
    ("DELETE", L, None, 404),
    ("DELETE", f"{L}/progress", None, 404),
    ("POST", f"{L}/run", None, 404),
    ("POST", f"{L}/predictions/{{index}}", "{}", 404),
    ("GET", f"{L}/submission", None, 404),
    ("POST", f"{L}/tasks/{{task}}/start", "{}", 404),
    ("POST", f"{L}/tasks/{{task}}/check", "{}", 404),
    ("PUT", f"{L}/tasks/{{task}}/draft", "{}", 404),
    ("GET", f"{L}/tasks/{{task}}/solution", None, 404),
    ("GET", f"{M}/link", None, 200),
    ("POST", "/api/link", '{"journal": ""}', 400),
    ("GET", f"{M}/export", None, 200),
    ("GET", f"{M}/scenario", None, 400),
    ("GET", f"{M}/scenario/opened", None, 400),
    ("GET", "/api/scenario/schema", None, 200),
    ("POST", "/api/scenario/check", "steps: []", 200),
    ("POST", "/api/scenario/rehearse", "steps:", 200),
]
UNLISTED = [
    ("GET", "/openapi.json", None, 200),
    ("GET", "/index.html", None, 200),
    ("GET", "/api/no-such-route", None, 404),
    ("GET", "/api/health/more", None, 404),
    ("PUT", "/api/machines", None, 405),
    ("OPTIONS", "/api/machines", None, 405),
]
BEARER = {"Authorization": f"Bearer {TOKEN}"}
# Headers, and the status that they must get. These names are only ever sent as text.
STRANGERS = [
    ({}, 401),
    ({"Authorization": "Bearer"}, 401),
    ({"Authorization": f"Bearer {TOKEN}x"}, 401),
    ({"Authorization": f"Basic {TOKEN}"}, 401),
    ({"Authorization": "Bearer é".encode()}, 401),
    ({"Cookie": "pagewalk="}, 401),
    (BEARER | {"Origin": "http://other.example"}, 403),
    (BEARER | {"Origin": "http://127.0.0.1:1"}, 403),
    (BEARER | {"Origin": "null"}, 403),
    (BEARER | {"Host": "other.example"}, 403),
    (BEARER | {"Host": "other.example", "Origin": "http://other.example"}, 403),
    (BEARER | {"Host": "localhost.other.example"}, 403),
    (BEARER | {"Host": "other.example@localhost"}, 403),
    (BEARER | {"Host": "192.0.2.1"}, 403),
    (BEARER | {"Host": "["}, 403),
]


def test_the_table_has_every_route_of_the_api(server):
    paths = ok(server.http.get("/openapi.json"))["paths"]
    documented = {(method.upper(), path) for path in paths for method in paths[path]}
    assert documented == {route[:2] for route in ROUTES} | {("GET", "/api/health")}


@pytest.mark.parametrize(("method", "route", "body", "status"), ROUTES + UNLISTED)
def test_a_route_admits_only_the_owner(server, method, route, body, status):
    machine = server.create(cores=1, memory="32M")
    path = route.format(id=machine.opened["id"], name="none", path="none", index=0, task="none")
    before = ok(server.http.get("/api/machines"))
    with server.client() as client:
        for headers, expected in STRANGERS:
            refused(client.request(method, path, content=body, headers=headers), expected)
    assert ok(server.http.get("/api/machines")) == before

    admitted = server.http.request(method, path, content=body, headers={"Origin": server.url})
    assert admitted.status_code == status, admitted.text
    machine.delete()


def test_the_socket_admits_only_the_owner(server, machine):
    path = f"{machine.path}/events"
    for headers in [
        {},
        {"Authorization": "Bearer wrong"},
        BEARER | {"Origin": "http://other.example"},
        BEARER | {"Origin": "http://127.0.0.1:1"},
    ]:
        with (
            pytest.raises(InvalidStatus, match="403"),
            server.socket(path, additional_headers=headers),
        ):
            pass
    with server.socket(path, origin=server.url) as events:
        assert json.loads(events.recv(PATIENCE))["id"] == machine.opened["id"]


@pytest.mark.parametrize(("host", "status"), [("localhost", 101), ("other.example", 403)])
def test_the_socket_checks_the_host(server, machine, host, status):
    handshake = (
        f"GET {machine.path}/events HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {TOKEN}\r\n"
        "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as connection:
        connection.sendall(handshake.encode())
        assert connection.recv(4096).startswith(f"HTTP/1.1 {status}".encode())


def test_health_needs_no_token_but_a_known_host(server):
    with server.client() as client:
        assert ok(client.get("/api/health")) == {"ok": True}
        assert "--allow-host" in refused(
            client.get("/api/health", headers={"Host": "x.example"}), 403
        )


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9"])
def test_loopback_has_several_names_and_may_be_forwarded_from_another_port(server, host):
    ok(server.http.get("/api/machines", headers={"Host": host, "Origin": f"http://{host}"}))


def test_a_browser_trades_the_token_for_a_cookie(server, machine):
    with server.client() as browser:
        first = browser.get("/", params={"token": TOKEN, "step": "7"})
        assert (first.status_code, first.headers["location"]) == (303, "./?step=7")
        cookie = first.headers["set-cookie"]
        assert cookie.startswith(f"pagewalk-{server.port}=")
        assert "HttpOnly" in cookie
        assert TOKEN not in cookie

        page = browser.get("/")
        assert page.status_code == 200
        assert "default-src 'self'" in page.headers["content-security-policy"]
        ok(browser.get(machine.path))
        refused(browser.delete(machine.path, headers={"Origin": "http://127.0.0.1:1"}), 403)
    headers = {"Cookie": cookie.partition(";")[0]}
    with server.socket(f"{machine.path}/events", additional_headers=headers) as events:
        assert json.loads(events.recv(PATIENCE))["activity"] == "idle"


@pytest.mark.parametrize("query", ["", "?token=old", "?token=", "?ticket="])
def test_without_the_token_the_page_says_where_to_find_it(server, query):
    with server.client() as browser:
        page = browser.get(f"/{query}")
    assert page.status_code == 401
    assert "pagewalk serve" in page.text
    assert 'name="token"' in page.text
    assert "set-cookie" not in page.headers


def test_the_page_uses_relative_addresses_and_is_compressed_through_a_proxy(server):
    links = re.findall(r'(?:src|href)="([^"]+)"', server.http.get("/").text)
    assert not [link for link in links if link.startswith(("/", "http"))]
    script = "/" + next(link for link in links if link.endswith(".js")).removeprefix("./")
    direct = server.http.get(script)
    proxied = server.http.get(script, headers={"X-Forwarded-Prefix": "/user/ada/pagewalk"})
    assert "content-encoding" not in direct.headers
    assert proxied.headers["content-encoding"] == "gzip"
    assert proxied.content == direct.content


@pytest.mark.parametrize(
    "path",
    [
        "/%2e%2e/kernel.elf",
        "/api/source/%2e%2e/kernel.elf",
        "/api/source/guest",
        "/api/source/%00",
        "/%00",
    ],
)
def test_only_the_page_and_the_source_are_served(server, path):
    refused(server.http.get(path), 404)


def test_the_server_listens_on_loopback_and_logs_no_token(server):
    assert server.url == f"http://127.0.0.1:{server.port}"
    refused(server.http.get("/", params={"token": TOKEN}, headers={"Host": "logged.example"}), 403)
    assert "logged.example" in server.errors()
    assert TOKEN not in server.errors()


def test_a_proxy_can_be_named(start_server):
    http = start_server("--allow-host", "https://Hub.example/user/ada").http
    ok(http.get("/api/machines", headers={"Host": "hub.example", "Origin": "https://hub.example"}))
    ok(http.get("/api/machines", headers={"Origin": "https://hub.example"}))
    refused(http.get("/api/machines", headers={"Origin": "https://hub.example:444"}), 403)
    refused(http.get("/api/machines", headers={"Host": "other.example"}), 403)


def test_the_browser_is_started_with_a_ticket_that_works_once(start_server, tmp_path):
    browser, seen = tmp_path / "browser", tmp_path / "seen"
    browser.write_text(f'#!/bin/sh\n(echo "$1"; env) > {seen}.part && mv {seen}.part {seen}\n')
    browser.chmod(0o700)
    server = start_server(BROWSER=str(browser), PAGEWALK_TOKEN="")
    eventually(seen.exists)
    assert len(server.token) == 48
    assert server.token not in seen.read_text()
    address = seen.read_text().splitlines()[0]
    with server.client() as first, server.client() as second:
        assert first.get(address, follow_redirects=True).status_code == 200
        assert second.get(address).status_code == 401
