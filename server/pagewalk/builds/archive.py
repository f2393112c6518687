"""A kernel's file is an ELF image with a zip archive appended, which no ELF reader looks at.

The archive has its sources, and the same kernel as one object file into which an application can
be linked. So a copy of that one file is a whole build, which can be kept and compared.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping

from pagewalk.wire import generated

VERSION = 1
MANIFEST = "manifest.json"
OBJECT = "kernel.o"
SOURCE = "source/"


def wire_id() -> str:
    """Of all that the server and a kernel must number alike. Captions may differ."""
    tables = ("FIELDS", "PROBES", "CALLS", "REFUSALS", "VIOLATIONS", "MEASURES")
    names = [list(getattr(generated, table)) for table in tables]
    options = [list(choices) for choices in generated.OPTIONS.values()]
    return hashlib.sha256(json.dumps([names, options, generated.MAILBOX]).encode()).hexdigest()[:16]


def pack(image: bytes, members: Mapping[str, bytes], name: str) -> bytes:
    """The same inputs give the same bytes. `name` says which of the four kernels it is."""
    manifest = {"format": "pagewalk-kernel", "version": VERSION, "wire": wire_id(), "name": name}
    file = io.BytesIO(image)
    file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file, "a") as archive:
        for path, data in sorted({**members, MANIFEST: json.dumps(manifest).encode()}.items()):
            archive.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()
