"""What the page needs to run scripts: the client, its names, and the gallery. None runs here."""

import ast
import io
import tomllib
import zipfile
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel

import pagewalk
from pagewalk.scenario import list_examples

PACKAGE = Path(pagewalk.__file__).parent
CLIENT_FILES = (
    "__init__.py",
    "errors.py",
    "client/**/*.py",
    "wire/__init__.py",
    "wire/generated.py",
    "wire/names.py",
    "wire/schema.py",
    "wire/writing.py",
)

router = APIRouter(tags=["scripts"])


class Completion(BaseModel):
    label: str
    owner: str
    kind: Literal["method", "function", "class", "property", "constant"]
    signature: str
    doc: str
    returns: str | None


class Script(BaseModel):
    name: str
    title: str
    description: str
    source: str


@router.get("/api/client.zip", response_class=Response)
def get_client() -> Response:
    """The Python client, as an archive for `sys.path`."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as files:
        for file in sorted(file for pattern in CLIENT_FILES for file in PACKAGE.glob(pattern)):
            files.write(file, file.relative_to(PACKAGE.parent).as_posix())
    return Response(archive.getvalue(), media_type="application/zip")


@router.get("/api/client/completions")
def get_completions() -> list[Completion]:
    """The client's public names, for an editor."""
    from pagewalk.client.completions import completions  # A server starts sooner without.

    return [Completion.model_validate(each._asdict()) for each in completions()]


@router.get("/api/scripts")
def get_scripts() -> list[Script]:
    """The gallery. The first script is short and quick."""
    folder = list_examples()[0].path.parent / "scripts"
    names = tomllib.loads((folder / "index.toml").read_text(encoding="utf-8"))["scripts"]
    return [_script(folder / f"{name}.py") for name in names]


def _script(path: Path) -> Script:
    source = path.read_text(encoding="utf-8")
    title, _, rest = (ast.get_docstring(ast.parse(source)) or path.stem).partition("\n")
    return Script(name=path.stem, title=title, description=" ".join(rest.split()), source=source)
