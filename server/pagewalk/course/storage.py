"""The folder in which a student's course outlives the server."""

import os
import tempfile
from pathlib import Path

from pagewalk.errors import InputError

FOLDER_VARIABLE = "PAGEWALK_DATA_DIR"


def data_folder() -> Path:
    if chosen := os.environ.get(FOLDER_VARIABLE):
        return Path(chosen).expanduser()
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "pagewalk"


def write_whole(path: Path, data: bytes) -> None:
    """A crash or a full disk leaves the earlier contents."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            draft = Path(folder) / path.name
            with draft.open("wb") as file:
                file.write(data)
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot save {path}: {error.strerror}. Make room, or set {FOLDER_VARIABLE}."
        ) from None
