"""Users' own code and kernels. A server gets their contents, never a path."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pagewalk.client.files import existing_file, is_file
from pagewalk.client.server import Server
from pagewalk.errors import InputError
from pagewalk.wire.schema import APPS

# The standard library reads no YAML. This finds a key at the start of a line or inside braces.
_MENTION = re.compile(
    r"""(?:^|[{,])[ \t]*["']?(app|kernel)["']?[ \t]*:[ \t]*["']?([^\r\n,}"'#]+)""", re.I | re.M
)


@dataclass(frozen=True)
class App:
    """An application as text, for `Machine(app=…)`. A name that ends in .cc makes it C++."""

    source: str = field(repr=False)
    name: str = "app.c"

    def __str__(self) -> str:
        return self.name


def with_uploads(server: Server, keys: Mapping[str, Any], kernel: Any = None) -> dict[str, Any]:
    """The keys, with the server's names in place of files. `kernel` stands in for theirs."""
    keys = dict(keys)
    if _is_path(keys.get("kernel")):
        path = existing_file(keys["kernel"])
        keys["kernel"] = server._upload("api/kernels", path, name=path.name)["kernel"]
    app = keys.get("app", "none")
    if app is None:
        keys["app"] = "none"
    elif isinstance(app, str) and "{" in app and not is_file(app):
        raise InputError("`app` names a file. Give a text as app=pagewalk.App(text).")
    elif app not in tuple(APPS) and _is_path(app) and not _is_example(server, app):
        path = existing_file(app)
        app = App(_decode(path.read_bytes()), path.name)
    if isinstance(app, App):
        request = {"name": app.name, "source": app.source}
        if kernel := keys.get("kernel", kernel):
            request["kernel"] = kernel
        keys["app"] = server.request("POST", "api/apps", request)["app"]
    return keys


def beside(scenario: Path) -> dict[str, Path]:
    """The application and the kernel that a scenario names, if they lie beside it."""
    if scenario.suffix.lower() not in (".yaml", ".yml", ".json") or not scenario.is_file():
        return {}
    mentions = _MENTION.findall(_decode(scenario.read_bytes()))
    paths = [(key.lower(), scenario.parent / name.strip()) for key, name in mentions]
    return {key: path for key, path in paths if is_file(path)}


def _is_path(value: object) -> bool:
    """Anything else is a name, for the server to judge."""
    if isinstance(value, str):
        return is_file(value) or "/" in value or ("." in value and "@" not in value)
    return isinstance(value, os.PathLike)


def _is_example(server: Server, app: Any) -> bool:
    if not isinstance(app, str) or is_file(app):
        return False
    return any(example["name"] == app for example in server.request("GET", "api/apps"))


def _decode(source: bytes) -> str:
    is_wide = source[:2] in (b"\xff\xfe", b"\xfe\xff")
    return source.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")
