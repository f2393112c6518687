"""The user's Linux kernel file, checked before QEMU sees it."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from pagewalk.errors import InputError
from pagewalk.language.spelling import printable

HOW_TO_GET = "Take an x86-64 vmlinuz, such as the one in Debian's package linux-image-cloud-amd64."

_SIZE_LIMIT = 2**30
_PACKAGES = {b"!<arch>\n": "dpkg-deb -x", b"\xed\xab\xee\xdb": "rpm2cpio"}
# The header of a bzImage, from Linux's boot protocol.
_MAGIC = slice(0x202, 0x206)
_SETUP_SECTORS = 0x1F1
_SYSTEM_PARAGRAPHS = slice(0x1F4, 0x1F8)
_VERSION_OFFSET = slice(0x20E, 0x210)
_IS_64_BIT = 0x236
_SECTOR = 512


@dataclass(frozen=True)
class LinuxKernel:
    version: str
    id: str
    image: bytes = field(repr=False)


def open_linux(path: Path) -> LinuxKernel:
    """A bzImage, or a vmlinux with an entry for PVH."""
    name = printable(str(path))
    try:
        if path.exists() and not (path.is_file() and path.stat().st_size <= _SIZE_LIMIT):
            raise InputError(f"{name} is not a file of at most 1 GiB. {HOW_TO_GET}")
        image = path.read_bytes()
    except OSError as error:
        cause = f"The Linux kernel {name} cannot be read: {error.strerror}."
        raise InputError(f"{cause} {HOW_TO_GET}") from None
    return LinuxKernel(_version_of(image, name), hashlib.sha256(image).hexdigest()[:16], image)


def _version_of(image: bytes, name: str) -> str:
    for start, tool in _PACKAGES.items():
        if image.startswith(start):
            raise InputError(f"{name} is a package. Unpack it with `{tool}`, and give its vmlinuz.")
    if image.startswith(b"\x7fELF") and (found := re.search(rb"Linux version (\d\S*)", image)):
        return found[1].decode(errors="replace")
    if image[_MAGIC] != b"HdrS" or len(image) <= _IS_64_BIT or not image[_IS_64_BIT] & 1:
        raise InputError(f"{name} is not a Linux kernel for x86-64. {HOW_TO_GET}")
    system = 16 * int.from_bytes(image[_SYSTEM_PARAGRAPHS], "little")
    if len(image) + 16 <= (image[_SETUP_SECTORS] + 1) * _SECTOR + system:
        raise InputError(f"The Linux kernel {name} is cut off. Copy it again.")
    text = image[_SECTOR + int.from_bytes(image[_VERSION_OFFSET], "little") :][:128]
    return re.split(rb"[ \0]", text)[0].decode(errors="replace")
