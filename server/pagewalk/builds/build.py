"""One build of the kernel, in memory, so that a rebuild changes nothing for its machines."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath

from pagewalk.builds import archive
from pagewalk.builds.application import Application
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.assets import KERNEL, KERNEL_FOR_BENCHMARKS, KERNEL_FOR_PROGRAMS, KERNEL_IN_OSV
from pagewalk.language.spelling import printable
from pagewalk.wire.schema import FUNCTIONS, Function

SIZE_LIMIT = 32 * 2**20
_UNPACKED_LIMIT = 128 * 2**20
_NAMES = (KERNEL.name, KERNEL_IN_OSV.name, KERNEL_FOR_PROGRAMS.name, KERNEL_FOR_BENCHMARKS.name)
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError, OSError)


class Build:
    """`image` boots. `base` is the build without its application."""

    def __init__(
        self,
        name: str,
        image: bytes,
        members: Mapping[str, bytes],
        application: Application | None = None,
        base: "Build | None" = None,
    ) -> None:
        self.name = name
        self.image = image
        self.members = members
        self.application = application
        self.id = hashlib.sha256(image).hexdigest()[:16]
        self.base: Build = base or self

    @cached_property
    def functions(self) -> Mapping[str, Function]:
        return FUNCTIONS | (self.application.functions if self.application else {})

    @cached_property
    def sources(self) -> dict[str, bytes]:
        """Under the names that the debug information and the steps give them."""
        own = self.application.source if self.application else None
        return {
            path.removeprefix(archive.SOURCE): text
            for path, text in self.members.items()
            if path.startswith(archive.SOURCE)
        } | ({own.name: own.text.encode()} if own else {})

    def unpack(self, folder: Path) -> Path:
        """Writes the files that gdb needs, laid out as in the package, and gives the image's."""
        for name, text in self.sources.items():
            file = folder / archive.SOURCE / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text)
        (folder / self.name).write_bytes(self.image)
        return folder / self.name


class OtherWireError(InputError):
    """The kernel numbers its probes or fields differently from this server."""


def read_build(data: bytes, filename: str) -> Build:
    """Raises InputError unless it is a kernel of a pagewalk like this one."""
    shown = printable(filename)
    advice = "Copy server/pagewalk/assets/kernel.elf after `make build`, and do not strip it."
    if len(data) > SIZE_LIMIT:
        raise InputError(f"{shown} is past the limit of 32 MiB for a kernel. {advice}")
    try:
        members = _members(data)
        manifest = json.loads(members[archive.MANIFEST])
        name, wire, _ = manifest["name"], manifest["wire"], members[archive.OBJECT]
        if name not in _NAMES:
            raise ValueError
    except (*_DAMAGE, TypeError):
        raise InputError(f"{shown} is not a whole build of pagewalk's kernel. {advice}") from None
    if wire != archive.wire_id():
        raise OtherWireError(
            f"{shown} was built with other probes, fields or calls than this pagewalk has. "
            "Build both from the same agent/wire."
        )
    return Build(name, data, members)


def _members(data: bytes) -> dict[str, bytes]:
    if not data.startswith(b"\x7fELF"):
        raise ValueError
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        paths = [PurePosixPath(name) for name in file.namelist()]
        if any(path.is_absolute() or ".." in path.parts for path in paths):
            raise ValueError
        if sum(member.file_size for member in file.infolist()) > _UNPACKED_LIMIT:
            raise ValueError
        return {name: file.read(name) for name in file.namelist()}


@lru_cache(maxsize=len(_NAMES))
def _read_installed(path: Path, *stamp: int) -> Build | None:
    try:
        return read_build(path.read_bytes(), path.name)
    except OtherWireError:
        return None


def installed_build(path: Path = KERNEL) -> Build:
    """What `make build` has left in the package, read again if it has changed."""
    try:
        status = path.stat()
        build = _read_installed(path, status.st_ino, status.st_mtime_ns, status.st_size)
    except (OSError, InputError):
        cause = "The kernel has not been built. Run `make build`."
        raise MachineError(cause, kind="missing") from None
    if build is None:
        cause = "The kernel has other probes, fields or calls now. Run `make build`, and restart."
        raise MachineError(cause, kind="missing")
    return build


def is_installed(build: Build) -> bool:
    """Whether the package's file still holds this very build."""
    try:
        return installed_build(KERNEL.with_name(build.name)).id == build.id
    except MachineError:
        return False
