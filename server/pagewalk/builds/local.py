"""Opens the files that `app` and `kernel` name, for the command line alone."""

from collections.abc import Mapping
from pathlib import Path

from pagewalk.builds import catalogue
from pagewalk.builds.application import SOURCE_LIMIT, Source, is_source_name
from pagewalk.builds.build import SIZE_LIMIT, read_build
from pagewalk.errors import InputError
from pagewalk.guest.config import NO_KERNEL
from pagewalk.language.spelling import printable

_origins: dict[str, str] = {}


def take_in(key: str, value: str, folder: Path) -> str:
    """The value of a `machine` key, with a name from the catalogue in place of a file's."""
    name = value.strip()
    if key == "app" and is_source_name(name):
        path = folder / Path(name).expanduser()
        if not _exists(path) and any(e.name == name for e in catalogue.example_applications()):
            return name
        source = Source.of(path.name, _read(path, SOURCE_LIMIT))
        return _noted(catalogue.add_application(source), path)
    if key == "kernel" and name.lower() not in NO_KERNEL:
        path = folder / Path(name).expanduser()
        build = read_build(_read(path, SIZE_LIMIT), name)
        return _noted(catalogue.add_kernel(path.name, build), path)
    return value


def take_in_all(settings: Mapping[str, object]) -> dict[str, object]:
    return {
        key: take_in(key, value, Path()) if isinstance(value, str) else value
        for key, value in settings.items()
    }


def with_whole_paths(settings: Mapping[str, object]) -> dict[str, object]:
    """For another process, which is to open the files itself."""
    return {key: _origins.get(str(value), value) for key, value in settings.items()}


def _noted(name: str, path: Path) -> str:
    _origins[name] = str(path.absolute())
    return name


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False


def _read(path: Path, limit: int) -> bytes:
    """One byte past the limit, for the reader to refuse."""
    try:
        if path.is_fifo():
            raise InputError(f"{printable(str(path))} is a pipe. Give a file.")
        with path.open("rb") as file:
            return file.read(limit + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is no file's name"
        raise InputError(f"Cannot read {printable(str(path))}: {cause}.") from None
