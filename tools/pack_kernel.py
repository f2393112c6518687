"""Installs a kernel with its sources and its object file, as pagewalk/builds/archive.py says."""

import argparse
from pathlib import Path

from pagewalk.builds import archive

ROOT = Path(__file__).resolve().parent.parent
SUFFIXES = (".h", ".cc", ".S", ".ld", ".toml")


def sources() -> dict[str, bytes]:
    files = (file for folder in ("guest", "agent") for file in (ROOT / folder).rglob("*"))
    return {
        file.relative_to(ROOT).as_posix(): file.read_bytes()
        for file in files
        if file.suffix in SUFFIXES
    }


def replace(path: Path, data: bytes) -> None:
    """In one step, since a server may be about to read it."""
    if not path.exists() or path.read_bytes() != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.draft")
        draft.write_bytes(data)
        draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to install")
    parser.add_argument("images", type=Path, nargs="+", help="each with its .o beside it")
    arguments = parser.parse_args()
    members = {archive.SOURCE + name: text for name, text in sources().items()}
    # gdb needs the sources as files.
    for name, text in members.items():
        replace(arguments.folder / name, text)
    for file in (arguments.folder / archive.SOURCE).rglob("*.*"):
        if file.relative_to(arguments.folder).as_posix() not in members:
            file.unlink()
    for image in arguments.images:
        whole = members | {archive.OBJECT: image.with_suffix(".o").read_bytes()}
        replace(arguments.folder / image.name, archive.pack(image.read_bytes(), whole, image.name))


if __name__ == "__main__":
    main()
