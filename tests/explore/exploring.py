"""Searches, the shipped races, and random races of sound calls."""

import random
from pathlib import Path

from pagewalk.explore.search import Bounds, Search
from pagewalk.scenario import load_scenario

ROOT = Path(__file__).parents[2]
RACES = ROOT / "scenarios/races"
RW = "PROT_READ|PROT_WRITE"
ANON = "MAP_PRIVATE|MAP_ANONYMOUS"
PAGE = f"mmap(NULL, 4K, {RW}, {ANON})"


def scenario_of(source, **settings):
    data = source.read_bytes() if isinstance(source, Path) else source.encode()
    return load_scenario(data, "s.yaml", settings)


def searched(source, bounds=None, **settings):
    search = Search(scenario_of(source, **settings), bounds or Bounds())
    for _ in search:
        pass
    return search


def race(*lines, before=(), after=(), cores=2):
    """A scenario's text. A line is a call for core 0, or a core and a call."""

    def steps(lines):
        pairs = ((0, line) if isinstance(line, str) else line for line in lines)
        return [f'{{core: {core}, do: "{do}"}}' for core, do in pairs]

    together = [f"together: [{', '.join(steps(lines))}]"] if lines else []
    items = "".join(f"  - {step}\n" for step in [*steps(before), *together, *steps(after)])
    return f"machine: {{cores: {cores}, memory: 32M}}\nsteps:\n{items}"


def random_race(seed):
    """Two cores work on four pages, on the heap and on the superblocks, and the rest looks."""
    rng = random.Random(seed)

    def call(core):
        page = f"a + {4 * rng.randrange(3)}K"
        span = f"{page}, {rng.choice(['4K', '8K'])}"
        return rng.choice(
            [
                f"load({page})",
                f"store({page}, {core + 2})",
                f"touch({span})",
                f"munmap({span})",
                f"mprotect({span}, {rng.choice(['PROT_NONE', 'PROT_READ', RW])})",
                f"madvise({span}, MADV_DONTNEED)",
                f"mincore({span})",
                f"mmap({span}, {RW}, {ANON}|{rng.choice(['MAP_FIXED', 'MAP_FIXED_NOREPLACE'])})",
                f"mmap({span}, {RW}, {ANON}|MAP_FIXED|MAP_POPULATE)",
                f"mremap({page}, 4K, 4K, MREMAP_MAYMOVE|MREMAP_FIXED, a + 12K)",
                f"mmap(NULL, {rng.choice(['4K', '1G', '2G'])}, {RW}, {ANON})",
                f"malloc({rng.choice([16, 100, 2048, 8192])})",
                "free(chunk)",
                f"frames_alloc({rng.choice([0, 9])})",
                "frames_free(frame, 0)",
            ]
        )

    before = [
        f"a = mmap(NULL, 16K, {RW}, {ANON})",
        "chunk = malloc(100)",
        "frame = frames_alloc(0)",
    ]
    before += [
        (rng.randrange(2), f"store(a + {4 * n}K, 1)") for n in range(3) if rng.random() < 0.6
    ]
    cores = [0, 1, *([rng.randrange(2)] if rng.random() < 0.3 else [])]
    after = [(rng.randrange(2), f"load(a + {4 * n}K)") for n in range(4)]
    return race(*((core, call(core)) for core in cores), before=before, after=after)
