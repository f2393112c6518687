"""Opens the files that are named on the command line."""

import sys
from pathlib import Path
from typing import BinaryIO

from pagewalk.errors import InputError
from pagewalk.language.files import STANDARD_INPUT


def open_input(name: str) -> BinaryIO:
    if name == STANDARD_INPUT:
        return sys.stdin.buffer
    try:
        return Path(name).open("rb")
    except IsADirectoryError:
        raise InputError(f"{name} is a folder. Name the files in it.") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Check the path.") from None
