"""One HTML file with the page's views and a playback. It loads nothing."""

import base64
import gzip
import hashlib
import html
import json
import re
import zlib
from collections.abc import Iterator
from importlib import resources
from string import Template

from pagewalk.errors import InputError, MachineError
from pagewalk.export.playback import Playback, Wishes
from pagewalk.guest.assets import ASSETS

FORMAT = "pagewalk-page"
VERSION = 1
VIEWER = ASSETS / "web" / "offline"
# Of the playback before it is compressed. A few steps can have very many changes.
SIZE_LIMIT = 96 * 2**20

_GZIP = 31
_FILE_OF_A_STEP = re.compile(r'"file":("(?:[^"\\]|\\.)*")')


def page_of(playback: Playback, wishes: Wishes) -> bytes:
    program = playback.status["program"]
    program["title"] = wishes.title or program["title"]
    viewer, unpack = _built("viewer.js"), _own("unpack.js")
    page = Template(_own("page.html")).substitute(
        title=html.escape(" ".join(program["title"].split())),
        scripts=f"{_permit(unpack)} {_permit(viewer)}",
        style=_built("viewer.css"),
        # In base64, nothing that a user wrote can end its element.
        recording=base64.b64encode(_compressed(_lines(playback, wishes))).decode(),
        viewer=base64.b64encode(gzip.compress(viewer.encode(), 6, mtime=0)).decode(),
        unpack=unpack,
    )
    return page.encode(errors="replace")


def _permit(script: str) -> str:
    """For the page's Content Security Policy, which lets no other script run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _own(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _built(name: str) -> str:
    try:
        return (VIEWER / name).read_text(encoding="utf-8")
    except FileNotFoundError:
        cause = "The offline page has not been built. Run `make build`."
        raise MachineError(cause, kind="missing") from None


def _lines(playback: Playback, wishes: Wishes) -> Iterator[str]:
    header = {"format": FORMAT, "version": VERSION, "place": wishes.place}
    header |= {"lesson": playback.lesson}
    yield json.dumps(
        header | {"status": playback.status, "lines": playback.lines, "calls": playback.calls}
    )
    yield playback.state
    files = set()
    for step in playback.steps:
        files.update(_FILE_OF_A_STEP.findall(step))
        yield step
    paths = {*map(json.loads, files), (playback.status.get("failure") or {}).get("file")}
    sources = {path: text for path, text in sorted(playback.sources.items()) if path in paths}
    yield json.dumps({path: text.decode(errors="replace") for path, text in sources.items()})


def _compressed(lines: Iterator[str]) -> bytes:
    compressor, pieces, size = zlib.compressobj(6, wbits=_GZIP), [], 0
    for line in lines:
        size += len(line)
        if size > SIZE_LIMIT:
            raise InputError(
                f"These steps change so much that they are past the limit of {SIZE_LIMIT >> 20} "
                "MiB for a page. Export fewer, with --from and --to."
            )
        pieces.append(compressor.compress(f"{line}\n".encode()))
    return b"".join([*pieces, compressor.flush()])
