"""The lessons that a server offers: pagewalk's, an instructor's, and those that were opened."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from pagewalk.course.model import Lesson
from pagewalk.course.reader import load_lesson
from pagewalk.course.storage import write_whole
from pagewalk.errors import InputError
from pagewalk.guest.assets import EXAMPLES
from pagewalk.language.spelling import printable, quote
from pagewalk.machine.refusals import NotFoundError
from pagewalk.scenario.document import MAX_BYTES

OPENED_GROUP = "Your own"
SUFFIXES = (".yaml", ".yml", ".json")

_SECOND_DOWNLOAD = re.compile(r" ?\(\d+\)$")


class Shelved(NamedTuple):
    """One that was opened on the page may be anyone's, so it names no files."""

    name: str
    path: Path
    group: str
    number: int | None = None
    was_opened: bool = False


class Library:
    """It looks at the folders for every request, so an edited lesson needs no restart."""

    def __init__(self, folders: Sequence[Path], opened: Path) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise InputError(f"--scenarios {printable(str(folder))} is not a folder.")
        self._folders = [folder.resolve() for folder in folders]
        self._opened = opened

    def shelf(self) -> tuple[list[Shelved], list[str]]:
        """The lessons in order, and the files that another's name hides.

        An instructor's lesson takes the place of pagewalk's of that name.
        """
        found: dict[str, Shelved] = {}
        hidden = []
        for each in (each for folder in self._folders for each in _in_folder(folder)):
            if (first := found.setdefault(each.name, each)) != each:
                hidden.append(f"{each.path} has the same name as {first.path}. Rename one.")
        shipped = [
            found.pop(each.name, each)._replace(group=each.group, number=each.number)
            for each in _shipped()
        ]
        taken = {*found, *(each.name for each in shipped)}
        opened = [
            Shelved(path.stem, path, OPENED_GROUP, was_opened=True)
            for path in _lesson_files(self._opened)
            if path.stem not in taken
        ]
        return [*found.values(), *opened, *shipped], hidden

    def find(self, name: str) -> Shelved:
        if found := next((each for each in self.shelf()[0] if each.name == name), None):
            return found
        raise NotFoundError(f"There is no lesson {quote(name)}. Open its file, or see the course.")

    def same_as(self, data: bytes) -> Shelved | None:
        for each in self.shelf()[0]:
            with suppress(InputError):
                if contents_of(each.path) == data:
                    return each
        return None

    def add(self, data: bytes, filename: str) -> Shelved:
        """It replaces one that was opened under the same name, and keeps that one's progress."""
        stem = _SECOND_DOWNLOAD.sub("", PurePath(filename.replace("\\", "/")).stem)
        name = re.sub(r"[^\w-]+", "-", stem).strip("-")[:60] or "lesson"
        while any(each.name == name and not each.was_opened for each in self.shelf()[0]):
            name += "-own"
        write_whole(self._opened / f"{name}.yaml", data)
        return self.find(name)

    def remove(self, name: str) -> None:
        if not (found := self.find(name)).was_opened:
            raise InputError(f"{quote(name)} is part of the course, and cannot be removed here.")
        found.path.unlink(missing_ok=True)


def lesson_for(shelved: Shelved, student: str) -> Lesson:
    try:
        # Its code lies beside it, and may have changed too.
        stamp = max(each.lstat().st_mtime_ns for each in shelved.path.parent.iterdir())
    except (OSError, ValueError):
        stamp = 0
    return _loaded(shelved, contents_of(shelved.path), student, stamp)


@lru_cache(maxsize=256)
def _loaded(shelved: Shelved, data: bytes, student: str, stamp: int) -> Lesson:
    folder = None if shelved.was_opened else shelved.path.parent
    return load_lesson(data, shelved.path.name, student=student, folder=folder, name=shelved.name)


def contents_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {printable(path.name)}: {error.strerror}.") from None


def _shipped() -> Iterator[Shelved]:
    index = tomllib.loads((EXAMPLES / "course.toml").read_text(encoding="utf-8"))
    for group, files in index["groups"].items():
        for path in (EXAMPLES / file for file in files):
            number = re.match(r"\d+", path.stem)
            yield Shelved(path.stem, path, group, int(number[0]) if number else None)


def _in_folder(folder: Path) -> Iterator[Shelved]:
    for path in _lesson_files(folder):
        yield Shelved(path.stem, path, path.parent.name)


def _lesson_files(folder: Path) -> list[Path]:
    """In the order that people count in, with week-2 before week-10."""

    def is_lesson(path: Path) -> bool:
        is_hidden = any(part[0] in ".~_" for part in path.relative_to(folder).parts)
        is_schema = path.name.endswith(".schema.json")
        return (
            path.suffix.lower() in SUFFIXES and not is_hidden and not is_schema and path.is_file()
        )

    def order(path: Path) -> list[str]:
        return [
            re.sub(r"\d+", lambda digits: digits[0].zfill(12), part.lower()) for part in path.parts
        ]

    return sorted(filter(is_lesson, folder.rglob("*")), key=order)
