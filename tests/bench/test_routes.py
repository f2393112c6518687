"""Benchmarks through the server."""

from serving import eventually, ok

PATH = "/api/benchmarks"


def test_a_run_is_followed_refused_twice_and_stopped(server):
    assert "linux" not in ok(server.http.get(PATH))["systems"]
    wishes = {"benchmarks": ["bulk-alloc", "holes"], "systems": ["superblocks"], "cores": [1]}
    ok(server.http.post(PATH, json=wishes | {"pages": 50, "repeats": 100, "instructions": False}))
    assert server.http.post(PATH, json=wishes).status_code == 409
    eventually(lambda: ok(server.http.get(PATH))["rows"])

    stopped = ok(server.http.delete(PATH))
    assert (stopped["running"], stopped["error"]) == (False, None)
    assert 101 <= stopped["done"] < stopped["total"] == 202
    assert [section["benchmark"] for section in stopped["sections"]] == ["bulk-alloc"]
    assert [len(row["samples"]) for row in stopped["rows"]] == [100, 100]


def test_a_request_names_no_file(server):
    for body in ({"systems": ["linux"]}, {"machine": {"kernel": "/etc/passwd"}}, {"cores": [0]}):
        assert server.http.post(PATH, json=body).status_code in (400, 422)
