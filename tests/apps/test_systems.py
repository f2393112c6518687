"""An application as the machine's heap, and as its eviction policy."""

import random

import pytest
from applications import PROGRAMS, line_of, machine_with
from serving import ok, pagewalk, refused
from systems import run_to_end

from pagewalk.guest.assets import EXAMPLES
from pagewalk.guest.config import MachineConfig
from pagewalk.guest.guest import Guest

FAULTY = PROGRAMS / "faulty-systems.c"
SIZE_CLASSES = EXAMPLES / "apps" / "size-classes.c"
AGEING = EXAMPLES / "apps" / "ageing.c"
THREE_FRAMES = {"memory": "32M", "disk": "1M", "resident_limit": 3, "eviction": "app"}


def refusal(machine, line):
    call = ok(machine.post("/calls", do=line))
    return f"{call['error']}: {call['reason']}"


def map_file(machine):
    machine.value('fd = open("data", 32K)')
    machine.value("a = mmap(NULL, 32K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)")


def test_a_bad_block_is_refused_with_its_fault_and_the_heap_goes_on(server):
    machine = machine_with(server, FAULTY, memory="32M", heap="app", heap_size="64K")
    machine.value("a = malloc(32)")
    machine.value("store(a, 7)")
    faults = ["overlaps one that is in use", "not aligned", "region", "region", "not aligned"]
    for mistake, fault in enumerate(faults, 1):
        machine.value(f"make_mistake({mistake})")
        for line in ("malloc(64)", "aligned_alloc(256, 64)", "calloc(8, 8)", "realloc(a, 64)"):
            said = refusal(machine, line)
            assert said.startswith("EFAULT: The allocator has given 0x") and fault in said
    machine.value("make_mistake(0)")
    machine.value("b = realloc(a, 64)")
    assert machine.value("load(b)") == 7
    assert machine.value("free(NULL)") == 0
    assert "free already" in refusal(machine, "free(a)")
    assert machine.violations() == []


@pytest.mark.long
def test_a_bad_victim_is_refused_and_no_page_is_lost(server):
    machine = machine_with(server, FAULTY, **THREE_FRAMES)
    map_file(machine)
    for line in ("touch(a, 12K)", "make_mistake(6)"):
        machine.value(line)
    assert "has given 3, which is not the index" in refusal(machine, "load(a + 12K)")
    assert machine.value("mincore(a, 32K)") == 3
    assert machine.violations() == []
    assert "no page's index" in refused(machine.post("/calls", do="peek(a + 12K)"), 409)

    machine = machine.rewind()
    machine.value("make_mistake(7)")
    assert "is not resident" in refused(machine.post("/calls", do="load(a + 12K)"), 409)
    assert machine.status()["failure"]["line"] == line_of(FAULTY, "== use_absent_page")


@pytest.mark.long
def test_an_aligned_block_goes_back_as_it_came(server):
    machine = machine_with(server, SIZE_CLASSES, memory="32M", heap="app")
    first = machine.value("a = malloc(300)")
    machine.value("free(a)")
    assert machine.value("b = aligned_alloc(256, 40)") % 256 == 0
    machine.value("free(b)")
    assert machine.value("malloc(300)") == first


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_the_example_heap_passes_the_trial_of_every_allocator(seed):
    keys = {"memory": "32M", "heap": "app", "heap_size": "4M", "seed": seed, "cores": 2 + seed}
    steps = []
    with Guest(MachineConfig(app=SIZE_CLASSES.name, **keys), sink=steps.extend) as guest:
        guest.steps = steps
        tally = run_to_end(guest, "heap-trial", 2000)
        assert (tally["surprises"], guest.state.get("heap.blocks")) == (0, 0)
        assert tally["calls"] >= 2000 and tally["out_of_memory"] > 0


@pytest.mark.long
def test_a_heap_that_waits_for_its_region_is_not_asked_under_another():
    keys = ("--app", SIZE_CLASSES, "--set", "heap=pools")
    assert pagewalk("run", EXAMPLES / "heap.yaml", *keys).returncode == 0


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_the_example_policy_evicts_as_a_model_of_ageing_does(server, seed):
    machine = machine_with(server, AGEING, **THREE_FRAMES)
    map_file(machine)
    rng, histories, accessed, stored = random.Random(seed), {}, set(), {}
    for turn in range(1, 40):
        page = rng.randrange(6)
        if page not in histories and len(histories) == 3:
            histories = {p: h >> 1 | (p in accessed) << 7 for p, h in histories.items()}
            accessed.clear()
            del histories[min(histories, key=histories.get)]
        histories.setdefault(page, 0)
        accessed.add(page)
        assert machine.value(f"load(a + {page} * 4K)", core=turn % 2) == stored.get(page, 0)
        machine.value(f"store(a + {page} * 4K, {turn})")
        stored[page] = turn
        assert {p for p in range(6) if machine.value(f"page_present(a + {p} * 4K)")} == {*histories}
    assert machine.violations() == []
