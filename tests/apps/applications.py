"""Machines with an application, on a real server."""

from pathlib import Path

from serving import ok

from pagewalk.guest.assets import EXAMPLES

PROGRAMS = Path(__file__).with_name("programs")
LAZY = EXAMPLES / "apps" / "lazy-squares.c"
HEADER = "#include <pagewalk.h>\n"


def build(server, source, name="mine.c", **keys):
    if isinstance(source, Path):
        name, source = source.name, source.read_text()
    return server.http.post("/api/apps", json={"name": name, "source": source, **keys})


def machine_with(server, source, **config):
    return server.create(app=ok(build(server, source))["app"], **{"cores": 2, **config})


def error_of(machine, line, core=0):
    return ok(machine.post("/calls", do=line, core=core))["error"]


def line_of(file, text):
    return next(n for n, line in enumerate(file.read_text().splitlines(), 1) if text in line)
