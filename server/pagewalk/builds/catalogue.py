"""The applications and kernels that this process has been given, by the names that machines use.

`machine.app` and `machine.kernel` hold such a name and never a path, since they may come from a
request or from someone else's file. Only the command line opens files, in local.py.
"""

import re
import threading
from collections import deque
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from pagewalk.builds.application import Source
from pagewalk.builds.build import Build, installed_build
from pagewalk.errors import InputError
from pagewalk.guest.assets import EXAMPLES, KERNEL
from pagewalk.language.spelling import quote
from pagewalk.wire.schema import APPS

Item = TypeVar("Item")


class Shelf(Generic[Item]):
    """Keeps the latest few, and all that a machine still uses. A key is `name@hash`."""

    def __init__(self, room: int) -> None:
        self._items: WeakValueDictionary[str, Item] = WeakValueDictionary()
        self._latest: deque[tuple[str, Item]] = deque(maxlen=room)
        self._lock = threading.Lock()

    def add(self, key: str, item: Item) -> str:
        with self._lock:
            pair = key, self._items.setdefault(key, item)
            if pair in self._latest:
                self._latest.remove(pair)
            self._latest.append(pair)
        return key

    def key_for(self, given: str) -> str | None:
        """A name without a hash means the latest of that name."""
        with self._lock:
            keys = (key for key, _ in reversed(self._latest) if key.rpartition("@")[0] == given)
            return given if given in self._items else next(keys, None)

    def get(self, key: str) -> Item:
        if (item := self._items.get(key)) is None:
            raise InputError(f"The server no longer has {quote(key)}. Send it again.")
        return item


applications: Shelf[Source] = Shelf(room=256)
kernels: Shelf[Build] = Shelf(room=8)


def add_application(source: Source) -> str:
    return applications.add(source.key, source)


def add_kernel(filename: str, build: Build) -> str:
    name = re.sub(r"[^A-Za-z0-9_.-]+", "-", PurePath(filename).name)[:60]
    return kernels.add(f"{name or build.name}@{build.id}", build)


def example_applications() -> list[Source]:
    files = sorted((EXAMPLES / "apps").glob("*.c*"))
    return [Source.of(file.name, file.read_bytes()) for file in files]


def application_key(given: str) -> str | None:
    if key := applications.key_for(given):
        return key
    examples = (each for each in example_applications() if given in (each.name, each.key))
    return next(map(add_application, examples), None)


def kernel_for(kernel: str | None, image: Path = KERNEL) -> Build:
    """`image` is the package's own for the machine's platform."""
    if kernel is None:
        return installed_build(image)
    build = kernels.get(kernel)
    if build.name != image.name:
        raise InputError(
            f"{quote(kernel.rpartition('@')[0])} is a copy of {build.name}, but this machine needs "
            f"one of {image.name}."
        )
    return build


def build_for(app: str, kernel: str | None, image: Path | None = None) -> Build:
    """What a machine with these keys boots. Raises CompileError."""
    base = kernels.get(kernel) if kernel and not image else kernel_for(kernel, image or KERNEL)
    return base if app in APPS else _linked(applications.get(app), base)


@lru_cache(maxsize=16)
def _linked(source: Source, base: Build) -> Build:
    # Imported here, so that machines without an application start without the reader of DWARF.
    from pagewalk.builds.compiler import link
    from pagewalk.builds.inspection import inspect

    image, warnings = link(source, base)
    return Build(base.name, image, base.members, inspect(image, source, warnings), base)
