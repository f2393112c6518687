"""What a script may name in place of a file: a path, an example, or the contents themselves."""

import os
from pathlib import Path
from typing import NamedTuple

from pagewalk.client.remote import Status
from pagewalk.client.server import Server
from pagewalk.client.transport import IN_THE_PAGE
from pagewalk.errors import InputError

Source = str | bytes | os.PathLike[str]


class File(NamedTuple):
    """Without contents, it is one of the server's examples."""

    name: str
    contents: bytes | Path | None

    def open_on(self, server: Server, **options: object) -> Status:
        if self.contents is None:
            return dict(server._upload(f"api/examples/{self.name}", None, **options))
        return dict(server._upload("api/open", self.contents, name=self.name, **options))


def find_file(source: Source, server: Server) -> File:
    """A file of the user's own goes before an example of the same name."""
    if isinstance(source, bytes):
        return File("text", source)
    if isinstance(source, str) and not is_file(source):
        if "\n" in source or (" = " in source and "(" in source):
            return File("text", f"{source.rstrip()}\n".encode(errors="replace"))
        examples = server.examples()
        stem, _, suffix = source.partition(".")
        if stem in examples and suffix in ("", "yaml", "strace"):
            return File(stem, None)
        if "/" not in source:
            from difflib import get_close_matches

            guess = get_close_matches(stem[:100], examples, n=1)
            advice = f"Did you mean {guess[0]!r}?" if guess else "`m.server.examples()` lists them."
            raise InputError(f"There is no file or example {source[:100]!r}. {advice}")
    path = existing_file(source)
    return File(path.name.encode(errors="replace").decode(), path)


def is_file(name: str | os.PathLike[str]) -> bool:
    # Path raises for a name that is too long.
    path = os.path.expanduser(name)  # noqa: PTH111
    return os.path.exists(path) and not os.path.isdir(path)  # noqa: PTH110, PTH112


def existing_file(name: str | os.PathLike[str]) -> Path:
    if not is_file(name):
        advice = "The page has none of your files: give the text." if IN_THE_PAGE else ""
        raise InputError(f"There is no file {str(name)[:200]!r}. {advice or 'Check the path.'}")
    return Path(name).expanduser()
