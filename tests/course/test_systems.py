"""Formulas, rules and scenarios on files, vmcache, snapshots and the heaps."""

import json
import random

import pytest

from pagewalk.authoring.transcript import Transcript
from pagewalk.course import load_lesson
from pagewalk.course.formula import Scene, compile_formula
from pagewalk.course.judging import judge
from pagewalk.course.observation import observe
from pagewalk.course.rehearsal import perform
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.machine import Machine
from pagewalk.scenario import load_scenario
from pagewalk.scenario.runner import run_scenario

SMALL = {"cores": 1, "memory": "32M", "disk": "1M", "resident_limit": 3, "heap": "tlsf"}
NAMESAKES = {
    "name": "namesakes.c",
    "source": """#include <pagewalk.h>
        int page_present(int a, int b) { return a + b; }
        void* open(void) { errno = ENOENT; return NULL; }
        char* fsync(char* address) { return address; }""",
}


def asked(machine, line):
    return machine.submit(line).outcome.value


def facts_of(machine):
    scene = Scene(observe(machine), dict(machine.names))
    return lambda text: compile_formula(text, scene.names)(scene)


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in (1, 2, 3))])
def test_facts_agree_with_what_the_kernel_answers(seed):
    rng = random.Random(seed)
    with Machine(MachineConfig(**SMALL)) as machine:
        asked(machine, 'other = open("other", 32K)')
        asked(machine, 'fd = open("data", 24K)')
        asked(machine, "a = mmap(NULL, 24K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)")
        asked(machine, "base = vmcache_create(other, 3)")
        for turn in range(12):
            asked(machine, f"store(a + {rng.randrange(6)} * 4K, {turn + 1})")
            asked(machine, f"vmcache_read({rng.randrange(8)})")
            asked(machine, f"b{turn} = malloc({rng.randrange(3000)})")
        freed = rng.sample(range(1, 11), 4)
        for turn in freed:
            asked(machine, f"free(b{turn})")
        fact = facts_of(machine)
        assert fact("misses() - evictions()") == 6
        assert fact("disk_reads()") == fact("misses()")
        for k in range(6):
            assert fact(f"on_disk(fd, {k} * 4K)") == asked(machine, f"disk_load(fd, {k} * 4K)")
            assert fact(f"in_cache(fd, {k} * 4K)") == asked(machine, f"page_present(a + {k} * 4K)")
            assert fact(f"in_pool({k})") == asked(machine, f"page_present(base + {k} * 4K)")
        assert [fact(f"on_disk({place})") for place in ("fd, 8", "fd, 24K", "9, 0")] == [-1] * 3
        sizes = [asked(machine, f"malloc_usable_size(b{turn})") or 0 for turn in range(12)]
        assert [fact(f"block_size(b{turn})") for turn in range(12)] == sizes
        assert (fact("heap_blocks()"), fact("heap_span() + b0 - b11")) == (8, sizes[11])


def problem_with(steps, allow, **machine):
    """What voids a task in which a student makes these calls."""
    task = {
        "id": "any",
        "prompt": "Anything.",
        "setup": ["a = malloc(32)", 'fd = open("data", 64K)'] if "app" not in machine else [],
        "allow": allow,
        "checks": [{"goal": "Anything", "that": "1"}],
        "solution": {"steps": steps},
    }
    text = json.dumps({"machine": SMALL | machine, "tasks": [task]})
    (read,) = load_lesson(text.encode(), "rules.yaml", student="").tasks
    return judge(read, perform(read, read.solution), Machine).problem


HEAP_CALLS = ["malloc", "calloc", "realloc", "free", "store"]
TREE = ["vmcache_create(fd, 8)", "btree_open()"]
TREE_CALLS = ["vmcache_create", "btree_open", "btree_scan"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("steps", "allow", "machine", "problem"),
    [
        (["disk_load(fd)", "page_present(a)"], [], {}, None),
        (["page_present(1, 2)"], [], {"app": NAMESAKES}, "`page_present` is not allowed"),
        (["store(a + 24, 1)", "b = calloc(3, 8)", "store(b + 16, 1)"], HEAP_CALLS, {}, None),
        (["b = realloc(a, 500)", "store(b + 488, 1)"], HEAP_CALLS, {}, None),
        (["b = realloc(a, 500)", "store(a + 24, 1)"], HEAP_CALLS, {}, "straight into RAM"),
        (["store(a + 200, 1)"], HEAP_CALLS, {}, "straight into RAM"),
        (["store(a + 200, 1)"], ["store", "raw_store"], {}, None),
        (["free(a)", "store(a + 24, 1)"], HEAP_CALLS, {}, "straight into RAM"),
        (["b = malloc(32)", "store(b, 1)"], HEAP_CALLS, {"heap": "pools"}, "straight into RAM"),
        ([*TREE, "btree_scan()"], TREE_CALLS, {}, None),
        ([*TREE, "btree_scan(0, 2, a)"], TREE_CALLS, {}, "with an `out` is a store"),
        ([*TREE, "btree_scan(0, 2, a)"], [*TREE_CALLS, "store"], {}, None),
        ([*TREE, "btree_scan(0, 3, a)"], [*TREE_CALLS, "store"], {}, "straight into RAM"),
    ],
)
def test_a_task_tells_looking_from_writing(steps, allow, machine, problem):
    found = problem_with(steps, allow, **machine)
    assert found is None if problem is None else problem in found


def problems_of(text):
    scenario = load_scenario(text.encode(), "calls.yaml")
    with Machine(scenario.machine, record=False) as machine:
        return [verdict.problem for verdict in run_scenario(scenario, machine)]


@pytest.mark.long
def test_a_failure_is_expected_as_in_c_but_not_of_a_namesake():
    lines = {'open("none")': "-1", "fsync(9)": "-1", "msync(1, 4K)": "-1"}
    lines |= {"calloc(1G, 1)": "NULL", "realloc(NULL, 1G)": "NULL", "aligned_alloc(16, 1G)": "NULL"}
    steps = [{"do": do, "expect": expect} for do, expect in lines.items()]
    assert problems_of(json.dumps({"machine": SMALL, "steps": steps})) == [None] * 6

    steps = [{"do": "open()", "expect": expect} for expect in ("ENOENT", "-1")]
    right, wrong = problems_of(json.dumps({"machine": {"app": NAMESAKES}, "steps": steps}))
    assert right is None and wrong.endswith("got ENOENT")


@pytest.mark.long
@pytest.mark.parametrize(
    ("keys", "lines", "expected"),
    [
        (
            SMALL | {"eviction": "fifo", "heap_size": "64K"},
            ['fd = open("a.db", 64K)', *TREE, "btree_insert(4, 9)", "btree_scan()", "fsync(9)"],
            [None, None, None, "1", "1", "EBADF"],
        ),
        ({"app": NAMESAKES}, ["page_present(3, 4)", "fsync(8)", "open()"], ["7", None, "ENOENT"]),
    ],
)
def test_the_consoles_calls_become_a_scenario_that_holds(keys, lines, expected):
    config = load_scenario(json.dumps({"machine": keys, "steps": ["1"]}).encode(), "a.yaml").machine
    with Machine(config) as machine:
        for line in lines:
            machine.submit(line)
        text = Transcript(machine).write(MachineConfig())
    written = load_scenario(text.encode(), "console.yaml")
    assert written.machine == config
    assert [(line.do, line.expect) for (line,) in written.groups] == [
        *zip(lines, expected, strict=True)
    ]
    assert problems_of(text) == [None] * len(lines)
