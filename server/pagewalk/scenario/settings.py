"""The keys of `machine`, whether they come from a file or from `--set`."""

import re
from collections.abc import Mapping

from pydantic import ValidationError

from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.language.pasted import PLAIN_CHARACTERS
from pagewalk.language.spelling import nearest, quote
from pagewalk.scenario.nodes import unknown_key
from pagewalk.scenario.schema import CHOICES, LISTS, MACHINE_KEYS

_WHAT_FITS = {
    "cores": "Give a whole number from 1 to 64.",
    "memory": "Give whole MiB from 32M to 64G, such as 256M.",
    "kernel": "Give a copy of kernel.elf.",
    "seed": "Give a whole number from 0 to 2^53 - 1.",
    "superblock_size": "Give a power of two from 2M to 256G, such as 64M.",
    "disk": "Give a size from 64K to 1G in whole blocks of 4K, such as 16M.",
    "resident_limit": "Give a number of frames from 3 to 16384.",
    "heap_size": "Give whole pages from 64K to half of the memory, and at most 1G.",
}
_NO_BUGS = ("none", "null", "~")


def names_in_list(text: str) -> list[str]:
    """A list as a shell leaves it: `[a, b]`, `["a"]`, `a,b` or `a`, and `[]`, `none` or nothing."""
    names = re.findall(r"""[^\s,\[\]'"]+""", text.translate(PLAIN_CHARACTERS))
    return [] if len(names) == 1 and names[0].lower() in _NO_BUGS else names


def machine_config(values: Mapping[str, object]) -> MachineConfig:
    """Raises InputError with one line about the first key that is wrong."""
    for key in values:
        if key not in MACHINE_KEYS:
            raise InputError(unknown_key(key, MACHINE_KEYS))
    try:
        return MachineConfig.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        if key in ("app", "kernel") and "the server has no" in problem["msg"]:
            raise InputError(f"`{key}`: {problem['ctx']['error']}") from None
        raise InputError(_why_not(key, values[key])) from None


def _why_not(key: str, value: object) -> str:
    if key not in CHOICES:
        return f"`{key}` cannot be {quote(str(value))}. {_WHAT_FITS[key]}"
    choices = CHOICES[key]
    if key in LISTS:
        value = names_in_list(value) if isinstance(value, str) else value
        if not isinstance(value, list | tuple):
            return f"`{key}` must be a list, such as [{choices[0]}] or []."
        value = next((name for name in value if name not in choices), value)
    guess = nearest(str(value), choices)
    advice = f"Did you mean `{guess}`?" if guess else f"Choose from {', '.join(choices)}."
    if key == "app" and not guess:
        advice += " Or name a file that ends in .c or .cc."
    return f"`{key}` cannot be {quote(str(value))}. {advice}"
