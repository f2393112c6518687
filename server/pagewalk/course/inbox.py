"""Finds the files that were handed in: one by one, in folders, or in zip archives."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pagewalk.course.submission import SIZE_LIMIT
from pagewalk.errors import InputError
from pagewalk.language.spelling import printable

MOST_FILES = 100_000

_NOT_HANDED_IN = ("__MACOSX", "Thumbs.db", "desktop.ini")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError, ValueError)


class Handed(NamedTuple):
    """A file, or one in an archive. `label` is the end of its path, which may name a student."""

    path: Path
    member: str | None
    label: str

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    def read(self) -> bytes:
        """One byte past the limit, for the reader to refuse."""
        try:
            if self.member:
                with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as member:
                    return member.read(SIZE_LIMIT + 1)
            if self.path.is_symlink():
                raise InputError("The file is a link to another. Hand in the file itself.")
            if not self.path.is_file():
                raise InputError("This is not an ordinary file.")
            with self.path.open("rb") as file:
                return file.read(SIZE_LIMIT + 1)
        except OSError as error:
            raise InputError(f"The file cannot be read: {error.strerror}.") from None
        except _DAMAGE:
            raise InputError("The archive is damaged at this file.") from None


def find_files(names: Sequence[str], *, apart_from: Sequence[Path] = ()) -> list[Handed]:
    skipped = {path.resolve() for path in apart_from}
    places: dict[tuple[Path, str | None], None] = {}
    for name in names:
        if not (path := Path(name)).exists():
            raise InputError(f"{printable(name)}: there is no such file or folder. Check the path.")
        for file in _files_in(path) if path.is_dir() else [path]:
            if file.resolve() not in skipped:
                places |= dict.fromkeys((file, member) for member in _members(file))
        if len(places) > MOST_FILES:
            raise InputError(f"{printable(name)} is past the limit of {MOST_FILES:,} files.")
    if not places:
        raise InputError(f"There is no file to grade in {printable(', '.join(names))}.")
    # What all paths share, such as the name of the course's folder, says nothing about any of them.
    paths = [Path(os.path.abspath(file), (member or "").lstrip("/")) for file, member in places]  # noqa: PTH100
    shared = os.path.commonpath([path.parent for path in paths])
    if len(paths) == 1:
        shared = str(paths[0].parent.parent)
    return [
        Handed(file, member, os.path.relpath(path, shared))
        for (file, member), path in zip(places, paths, strict=True)
    ]


def _is_clutter(parts: Sequence[str]) -> bool:
    return any(part.startswith(".") or part in _NOT_HANDED_IN for part in parts)


def _files_in(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        if not path.is_dir() and not _is_clutter(path.relative_to(folder).parts):
            yield path


def _members(file: Path) -> list[str | None]:
    if file.suffix.lower() != ".zip" or not file.is_file():
        return [None]
    try:
        with zipfile.ZipFile(file) as archive:
            names = [each.filename for each in archive.infolist() if not each.is_dir()]
    except (OSError, *_DAMAGE):
        return [None]
    members = sorted(name for name in names if not _is_clutter(PurePosixPath(name).parts))
    # A student's own archive of a thousand files should not hold up the class.
    return [*members] if 0 < len(members) <= MOST_FILES // 10 else [None]
