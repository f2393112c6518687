"""What kind of machine to boot: the `machine` keys of a scenario, a request or `--set`."""

import difflib
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
)

from pagewalk.builds import catalogue
from pagewalk.builds.application import is_source_name
from pagewalk.builds.build import Build
from pagewalk.wire.schema import APPS, BUGS, DESIGNS, EVICTIONS, FITS, HEAPS, PAGE_SIZE, TUNINGS

Accel = Literal["tcg", "kvm"]
Platform = Literal["bare", "osv"]

MAX_CORES = 64
NO_KERNEL = ("", "none", "null", "~")
MIB = 2**20
MIN_MEMORY = 32 * MIB
MAX_MEMORY = 64 * 2**30
SMALLEST_SUPERBLOCK = 2 * MIB
LARGEST_SUPERBLOCK = 256 * 2**30
LARGEST_DISK = 2**30
SMALLEST_DISK = SMALLEST_HEAP = 64 * 2**10
USUAL_HEAP = 64 * MIB
LARGEST_HEAP = 2**30
RESIDENT_LIMITS = range(3, 16_385)

# The keys that every saved file names. Any other is left out while it has its default.
_ALWAYS_SAVED = ("cores", "memory", "design", "bugs", "app", "seed")

_UNITS = {"T": 2**40, "G": 2**30, "M": MIB, "K": 2**10, "": 1}
_SIZE = re.compile(r"(0x[0-9a-f]{1,16}|\d{1,20}(?:\.\d{1,9})?)\s*(?:([KMGT])i?)?B?", re.IGNORECASE)


def parse_size(text: str) -> int:
    """Bytes, from a text such as `256M`, `1.5 GiB` or `0x1000`. Every unit is a power of two."""
    match = _SIZE.fullmatch(text.strip().replace("_", ""))
    if match is None:
        raise ValueError(f"{text[:40]!r} is not a size. Write one like 256M or 4G.")
    number, unit = match[1].lower(), _UNITS[(match[2] or "").upper()]
    if number.startswith("0x"):
        return int(number, 16) * unit
    whole, _, fraction = number.partition(".")
    return int(whole + fraction) * unit // int(10 ** len(fraction))


def format_size(size: int) -> str:
    """The shortest exact spelling that `parse_size` reads back."""
    suffix = next(s for s, unit in _UNITS.items() if size % unit == 0 and (size or not s))
    return f"{size // _UNITS[suffix]}{suffix}"


def _bytes_from(value: object) -> object:
    return parse_size(value) if isinstance(value, str) else value


def _size_or_none(value: object) -> object:
    is_none = value is None or (isinstance(value, str) and value.strip().lower() in NO_KERNEL)
    return 0 if is_none else _bytes_from(_no_boolean(value))


def _frames_from(value: object) -> object:
    """A bare number counts frames, and a size such as 12K their bytes."""
    if isinstance(value, str) and re.search(r"(?i)[kmgt](i?b)?\s*$", value):
        return parse_size(value) // PAGE_SIZE
    return _no_boolean(value)


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a whole number is needed here.")
    return value


def _one_of(choices: dict[str, str], what: str, given: str) -> str:
    name = given.strip().lower().replace("_", "-")
    if name in choices:
        return name
    near = difflib.get_close_matches(name[:40], choices, n=1)
    advice = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(choices)}."
    raise ValueError(f"there is no {what} {given[:40]!r}. {advice}")


def _list_from(value: object) -> object:
    """People write one bug without brackets, and none as nothing at all."""
    if isinstance(value, str):
        return [] if value.strip().lower() == "none" else re.findall(r"[^\s,\[\]'\"]+", value)
    return () if value is None else value


Size = Annotated[
    int,
    BeforeValidator(_bytes_from),
    PlainSerializer(format_size, return_type=str),
    WithJsonSchema({"type": ["string", "integer"], "examples": ["256M"]}),
]
SizeOrNone = Annotated[
    int,
    BeforeValidator(_size_or_none),
    PlainSerializer(format_size, return_type=str),
    WithJsonSchema({"type": ["string", "integer", "null"], "examples": ["16M"]}),
]
Number = Annotated[int, BeforeValidator(_no_boolean)]


class MachineConfig(BaseModel):
    """The shape of a machine."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    cores: Number = Field(
        default=4, description="1 to 64.", json_schema_extra={"minimum": 1, "maximum": MAX_CORES}
    )
    memory: Size = Field(default=256 * MIB, description="32M to 64G, in whole MiB.")
    design: str = Field(
        default="superblocks",
        description="The subsystem's design.",
        json_schema_extra={"enum": list(DESIGNS)},
    )
    bugs: Annotated[tuple[str, ...], BeforeValidator(_list_from)] = Field(
        default=(), description="Planted bugs.", json_schema_extra={"items": {"enum": list(BUGS)}}
    )
    app: str = Field(
        default="none",
        description=f"{', '.join(APPS)}, or the `app` that POST /api/apps has given.",
    )
    kernel: str | None = Field(
        default=None, description="The `kernel` that POST /api/kernels has given."
    )
    seed: Number = Field(default=0, description="Orders the steps of calls that overlap.")
    fit: str = Field(
        default="first",
        description="Which free range a mapping is cut from.",
        json_schema_extra={"enum": list(FITS)},
    )
    superblock_size: Size = Field(default=2**30, description="A power of two from 2M to 256G.")
    tunings: Annotated[tuple[str, ...], BeforeValidator(_list_from)] = Field(
        default=(),
        description="Changes to the superblock design. The design `tuned` has them all.",
        json_schema_extra={"items": {"enum": list(TUNINGS)}},
    )
    disk: SizeOrNone = Field(default=0, description="An empty disk of 64K to 1G, or 0 for none.")
    resident_limit: Annotated[int, BeforeValidator(_frames_from)] = Field(
        default=1024, description="How many frames mapped files may have: 3 to 16,384."
    )
    eviction: str = Field(
        default="clock",
        description="Which of those goes when another is needed.",
        json_schema_extra={"enum": list(EVICTIONS)},
    )
    heap: str = Field(
        default="pools", description="What serves malloc.", json_schema_extra={"enum": list(HEAPS)}
    )
    heap_size: SizeOrNone = Field(
        default=0,
        description="The region of any heap but the pools, up to half the memory and 1G. "
        "0 is 64M, or that half if it is less.",
    )

    @property
    def heap_bytes(self) -> int:
        return self.heap_size or min(USUAL_HEAP, self.memory // 2)

    @property
    def tunings_in_effect(self) -> tuple[str, ...]:
        chosen = {"tuned": TUNINGS, "global": ()}.get(self.design, self.tunings)
        return tuple(tuning for tuning in TUNINGS if tuning in chosen)

    @property
    def placement(self) -> tuple[object, ...]:
        """What decides the addresses that the kernel's own calls give, and the steps on the way."""
        return self.design == "global", self.fit, self.superblock_size, self.tunings_in_effect

    def as_saved(self) -> dict[str, Any]:
        """For a file, which an older pagewalk can then read unless it needs a newer key."""
        changed = self.model_dump(exclude_defaults=True)
        return self.model_dump(mode="json", include={*_ALWAYS_SAVED, *changed})

    def build(self, image: Path | None = None) -> Build:
        """The newest, in place of the package's `image`. Raises CompileError."""
        return catalogue.build_for(self.app, self.kernel, image)

    @field_validator("cores")
    @classmethod
    def _check_cores(cls, cores: int) -> int:
        if not 1 <= cores <= MAX_CORES:
            raise ValueError(f"a machine has 1 to {MAX_CORES} cores, not {cores}.")
        return cores

    @field_validator("memory")
    @classmethod
    def _check_memory(cls, memory: int) -> int:
        if not MIN_MEMORY <= memory <= MAX_MEMORY:
            given = f"{memory} bytes" if memory % 1024 or memory < MIB else format_size(memory)
            raise ValueError(f"a machine has 32M to 64G of memory, not {given}.")
        if memory % MIB:
            raise ValueError(f"memory comes in whole MiB. Try {memory // MIB}M.")
        return memory

    @field_validator("design")
    @classmethod
    def _check_design(cls, design: str) -> str:
        return _one_of(DESIGNS, "design", design)

    @field_validator("fit")
    @classmethod
    def _check_fit(cls, fit: str) -> str:
        return _one_of(FITS, "fit", fit)

    @field_validator("superblock_size")
    @classmethod
    def _check_superblock_size(cls, size: int) -> int:
        if not SMALLEST_SUPERBLOCK <= size <= LARGEST_SUPERBLOCK or size.bit_count() != 1:
            raise ValueError("a superblock's size is a power of two from 2M to 256G.")
        return size

    @field_validator("disk")
    @classmethod
    def _check_disk(cls, size: int) -> int:
        if size and (not SMALLEST_DISK <= size <= LARGEST_DISK or size % PAGE_SIZE):
            raise ValueError("a disk has 64K to 1G, in whole blocks of 4K.")
        return size

    @field_validator("resident_limit")
    @classmethod
    def _check_resident_limit(cls, frames: int) -> int:
        if frames not in RESIDENT_LIMITS:
            raise ValueError(f"mapped files may have 3 to 16,384 frames, not {frames}.")
        return frames

    @field_validator("eviction")
    @classmethod
    def _check_eviction(cls, eviction: str) -> str:
        return _one_of(EVICTIONS, "eviction policy", eviction)

    @field_validator("heap")
    @classmethod
    def _check_heap(cls, heap: str) -> str:
        return _one_of(HEAPS, "heap", heap)

    @field_validator("heap_size")
    @classmethod
    def _check_heap_size(cls, size: int, others: ValidationInfo) -> int:
        largest = min(LARGEST_HEAP, others.data.get("memory", MAX_MEMORY) // 2)
        if size and (not SMALLEST_HEAP <= size <= largest or size % PAGE_SIZE):
            raise ValueError(
                f"this machine's heap may have 64K to {format_size(largest)}, in whole pages."
            )
        return size

    @field_validator("bugs")
    @classmethod
    def _check_bugs(cls, bugs: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(_one_of(BUGS, "planted bug", bug) for bug in bugs))

    @field_validator("tunings")
    @classmethod
    def _check_tunings(cls, tunings: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(_one_of(TUNINGS, "tuning", tuning) for tuning in tunings))

    @field_validator("app")
    @classmethod
    def _check_app(cls, app: str) -> str:
        name = app.strip().partition("@")[0]
        if not is_source_name(name):
            return _one_of(APPS, "application", app)
        if key := catalogue.application_key(app.strip()):
            return key
        raise ValueError(
            f"the server has no application {name[:80]!r}, and opens no file for a request. "
            "Build it on the page first, or start the server with --app."
        )

    @field_validator("kernel")
    @classmethod
    def _check_kernel(cls, kernel: str | None) -> str | None:
        if kernel is None or kernel.strip().lower() in NO_KERNEL:
            return None
        if key := catalogue.kernels.key_for(kernel.strip()):
            return key
        raise ValueError(
            f"the server has no kernel {kernel.partition('@')[0][:80]!r}, and opens no file for a "
            "request. Send it first, or start the server with --set kernel=FILE."
        )

    @field_validator("seed")
    @classmethod
    def _check_seed(cls, seed: int) -> int:
        if not 0 <= seed < 2**53:
            raise ValueError("a seed is a whole number from 0 to 2^53 - 1.")
        return seed
