"""From what the user wishes to the machines that are booted, and the plans that each follows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pagewalk.bench import databases, host
from pagewalk.bench.linux_kernel import HOW_TO_GET, LinuxKernel
from pagewalk.bench.plan import Plan
from pagewalk.errors import InputError
from pagewalk.guest.config import MAX_CORES, MAX_MEMORY, MIB, Accel, MachineConfig, format_size
from pagewalk.language.spelling import nearest, quote
from pagewalk.osv.boot import Osv
from pagewalk.wire.schema import BENCHMARKS, DESIGNS, PAGE_SIZE

SYSTEMS = (*DESIGNS, "linux")
PAGES = {"bulk-mmap": 20_000, "bulk-alloc": 20_000, "pipeline": 20_000, "random": 1_000}
HOLES = (100, 1_000, 10_000, 100_000)
BLOCK_SIZES = (*range(256, PAGE_SIZE + 1, 256), 2 * PAGE_SIZE, 3 * PAGE_SIZE, 4 * PAGE_SIZE)
BYTES_FOR_EACH_SIZE = 16 * MIB
BOOT_MEMORIES = (256 * MIB, 2048 * MIB, 16384 * MIB)
MOST_PAGES = 1_000_000
# Each mmap of the baseline passes all earlier VMAs, so ten times the pages take 100 times as long.
MOST_BASELINE_PAGES = 20_000

_GIB = 2**30
_UNKNOWN_MEMORY = 8 * _GIB
_MOST_MACHINES = 16


@dataclass(frozen=True)
class Wishes:
    """What is left empty has a default. `machine` gives the keys that were set on purpose."""

    benchmarks: Sequence[str] = ()
    systems: Sequence[str] = ()
    cores: Sequence[int] = ()
    pages: int | None = None
    repeats: int | None = None
    warmups: int = 1
    counts_instructions: bool = True
    machine: MachineConfig = field(default_factory=MachineConfig)
    accel: Accel = "tcg"
    linux: LinuxKernel | None = None
    osv: Osv | None = None


class Case(NamedTuple):
    """One machine."""

    benchmark: str
    system: str
    config: MachineConfig
    plans: tuple[Plan, ...]
    note: str | None = None

    def __str__(self) -> str:
        cores = self.config.cores
        return f"{self.benchmark} on {self.system}, {cores} core{'s' * (cores > 1)}"


def usual_cores() -> list[int]:
    """Up to the host's CPUs, but always one and two."""
    return [cores for cores in (1, 2, 4, 8) if cores <= max(2, host.cpu_count())]


def cases_for(wishes: Wishes) -> list[Case]:
    """Raises InputError at once for all that could not run."""
    benchmarks = _known(wishes.benchmarks, tuple(BENCHMARKS), "benchmark") or BENCHMARKS
    systems, all_cores = _systems(wishes), _cores(wishes)
    if wishes.pages is not None and not 1 <= wishes.pages <= MOST_PAGES:
        raise InputError(f"Each core takes 1 to {MOST_PAGES:,} pages, not {wishes.pages:,}.")
    return [
        case
        for benchmark in benchmarks
        for cores in ([1] if benchmark in ("holes", "overhead", "heaps") else all_cores)
        for system in _able_to_run(benchmark, systems, wishes)
        for case in _cases(wishes, benchmark, system, cores)
    ]


def batches_of(cases: Sequence[Case]) -> list[list[Case]]:
    """The machines that are up together, and take turns. They may use a third of the memory."""
    room = (host.available_bytes() or _UNKNOWN_MEMORY) // 3
    batches: list[list[Case]] = []
    for case in cases:
        batch = batches[-1] if batches else []
        memory = sum(each.config.memory for each in [*batch, case])
        fits = case.benchmark == "boot" or (memory <= room and len(batch) < _MOST_MACHINES)
        if batch and batch[0].benchmark == case.benchmark and fits:
            batch.append(case)
        else:
            batches.append([case])
    return batches


def _known(given: Sequence[str], choices: Sequence[str], what: str) -> list[str]:
    names = list(dict.fromkeys(name.strip().lower().replace("_", "-") for name in given))
    for name in names:
        if name not in choices:
            guess = nearest(name, choices)
            advice = f"Did you mean `{guess}`?" if guess else f"Choose from {', '.join(choices)}."
            raise InputError(f"There is no {what} {quote(name)}. {advice}")
    return names


def _systems(wishes: Wishes) -> list[str]:
    systems = _known(wishes.systems, SYSTEMS, "system")
    if "linux" in systems and not wishes.linux:
        raise InputError(f"The system `linux` needs --linux-kernel FILE. {HOW_TO_GET}")
    has_design = "design" in wishes.machine.model_fields_set
    designs = [wishes.machine.design] if has_design else list(DESIGNS)
    return systems or designs + ["linux"] * bool(wishes.linux)


def _able_to_run(benchmark: str, systems: list[str], wishes: Wishes) -> list[str]:
    """The designs hardly matter to guest/apps, so one will do unless more are asked for."""
    if benchmark not in databases.BENCHMARKS:
        return systems
    if not wishes.systems:
        systems = [each for each in systems if each in (wishes.machine.design, "linux")]
    if benchmark in databases.ON_A_DISK:
        systems = [] if wishes.osv else [each for each in systems if each != "linux"]
    if not systems and len(wishes.benchmarks) == 1:
        raise InputError(f"`{benchmark}` runs only on pagewalk's own kernel, and not inside OSv.")
    return systems


def _cores(wishes: Wishes) -> list[int]:
    for cores in wishes.cores:
        if not 1 <= cores <= MAX_CORES:
            raise InputError(f"A machine has 1 to {MAX_CORES} cores, not {cores}.")
    has_cores = "cores" in wishes.machine.model_fields_set
    return sorted(set(wishes.cores)) or ([wishes.machine.cores] if has_cores else usual_cores())


def _cases(wishes: Wishes, benchmark: str, system: str, cores: int) -> Iterator[Case]:
    machine, note = wishes.machine, None
    design = system if system in DESIGNS else machine.design
    config = machine.model_copy(update={"cores": cores, "design": design})
    has_memory = "memory" in machine.model_fields_set
    if benchmark == "boot":
        for memory in [machine.memory] if has_memory else BOOT_MEMORIES:
            yield Case(benchmark, system, config.model_copy(update={"memory": memory}), ())
        return

    if benchmark in databases.BENCHMARKS:
        plans, needed, keys, note = databases.setup_for(benchmark, system, config, wishes.pages)
        config = config.model_copy(update=keys)
    elif benchmark == "holes":
        region = max(_GIB, machine.superblock_size)
        plans = [Plan(benchmark, 1, holes, region) for holes in HOLES]
        needed = 512 * max(HOLES)
    elif benchmark == "overhead":
        sizes = [size for size in BLOCK_SIZES if size >= PAGE_SIZE or system != "linux"]
        plans = [Plan(benchmark, 1, BYTES_FOR_EACH_SIZE // size, size) for size in sizes]
        needed = 2 * BYTES_FOR_EACH_SIZE
    else:
        pages = wishes.pages or PAGES[benchmark]
        if system == "global" and pages * cores > MOST_BASELINE_PAGES:
            pages = MOST_BASELINE_PAGES // cores
            note = (
                f"The design global maps only {MOST_BASELINE_PAGES:,} pages in all, since each "
                "mmap passes all earlier ones. More would make it slower."
            )
        plans = [Plan(benchmark, cores, pages, seed=machine.seed)]
        needed = pages * cores * (PAGE_SIZE + 512)
    memory = _memory_for(needed, config, system, is_given=has_memory)
    if benchmark == "heaps" and memory < needed:
        raise InputError(f"`heaps` needs {format_size(needed)} of memory, twice its `heap_size`.")
    yield Case(benchmark, system, config.model_copy(update={"memory": memory}), tuple(plans), note)


def _memory_for(needed: int, config: MachineConfig, system: str, *, is_given: bool) -> int:
    """With a tree of frames to spare for each core, and with what Linux itself takes."""
    spare = (32 + 16 * config.cores) * MIB + (160 * MIB + needed // 16) * (system == "linux")
    enough = -(-(needed + spare) // MIB) * MIB
    memory = config.memory if is_given else enough
    if not is_given and enough > MAX_MEMORY:
        raise InputError("That many pages need more than a machine's 64G. Give fewer.")
    available = host.available_bytes()
    if available is not None and memory > available:
        raise InputError(
            f"A benchmark touches all {format_size(memory)} of its machine, and this computer has "
            f"{available // MIB}M to spare. Give less memory, or fewer pages or cores."
        )
    return memory
