"""The keys of `machine`, whether they come from a file or from `--set`."""

from collections.abc import Mapping

from pydantic import ValidationError

from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.language.spelling import quote
from pagewalk.scenario.nodes import unknown_key
from pagewalk.scenario.schema import MACHINE_KEYS

_WHAT_FITS = {
    "cores": "Give a whole number from 1 to 64.",
    "memory": "Give whole MiB from 32M to 64G, such as 256M.",
    "design": "This version has only `superblocks`.",
    "bugs": "This version has no planted bugs.",
    "seed": "Give a whole number from 0 to 2^53 - 1.",
}


def machine_config(values: Mapping[str, object]) -> MachineConfig:
    """Raises InputError with one line about the first key that is wrong."""
    for key in values:
        if key not in MACHINE_KEYS:
            raise InputError(unknown_key(key, MACHINE_KEYS))
    try:
        return MachineConfig.model_validate(values)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        value = values[key]
        shown = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        raise InputError(f"`{key}` cannot be {quote(shown)}. {_WHAT_FITS[key]}") from None
