"""The heap allocators in the guest. tests/host runs the same trial under the sanitizers."""

import random

import pytest
from kernel_view import assert_sound
from systems import reason, run_to_end

from pagewalk.errors import InputError
from pagewalk.wire.schema import HEAPS, STOPS

ALL = [heap for heap in HEAPS if heap != "app"]
IN_A_REGION = [heap for heap in ALL if heap != "pools"]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 6))]
)
@pytest.mark.parametrize("heap", ALL)
def test_each_allocator_passes_the_trial(start, heap, seed):
    size = "16M" if heap == "mimalloc" else "4M"
    console = start(heap=heap, heap_size=size, seed=seed, cores=2 + seed % 3)
    tally = run_to_end(console.guest, "heap-trial", 500 if seed == 0 else 5000)
    assert tally["surprises"] == 0
    assert tally["out_of_memory"] > 0
    assert console.guest.state.get("heap.blocks") == 0
    assert not console.guest.state.column("heap_pool.chunks_used")
    assert console.attempt("malloc(2000)").error == ("ENOMEM" if heap == "bootalloc" else None)


@pytest.mark.long
@pytest.mark.parametrize("heap", IN_A_REGION)
def test_its_structure_equals_a_snapshot_at_every_probe(start, heap):
    guest, rng, blocks = start(heap=heap, seed=1).guest, random.Random(1), []
    for _ in range(60):
        calls = {}
        for core in range(2):
            size = rng.choice([1, 24, 100, 700, 5000, 20_000])
            choices = [("malloc", size), ("calloc", 3, size), ("aligned_alloc", 256, size)]
            if len(blocks) > 5:
                block = blocks.pop(rng.randrange(len(blocks)))
                choices = [("free", block), ("free", block), ("realloc", block, size)]
            function, *args = calls[core] = rng.choice(choices)
            guest.start(core, function, args)
        while True:
            progress = guest.advance(STOPS["atomic"])
            assert list(guest.state.changes_to(guest.snapshot())) == []
            blocks += [each.value for each in progress.finished.values() if each.value]
            if not progress.held:
                break
        assert_sound(guest)


@pytest.mark.parametrize(
    "heap", [heap if heap == "tlsf" else pytest.param(heap, marks=pytest.mark.long) for heap in ALL]
)
def test_bad_frees_and_sizes_are_refused(start, heap):
    console = start(heap=heap)
    console.run("a = malloc(100); b = malloc(0); free(NULL); free(b)")
    for line in ("free(b)", "free(a + 16)", "realloc(b, 8)", "free(LINEAR)"):
        assert console.attempt(line).error == "EINVAL"
        assert "did not come from malloc" in reason(console)
    for line in ("malloc(-1)", "calloc(1T, 1T)", "realloc(a, -8)", "aligned_alloc(1T, 8)"):
        assert console.attempt(line).error == "ENOMEM"
    assert console.attempt("aligned_alloc(48, 8)").error == "EINVAL"


def test_an_overflow_onto_a_header_shows_in_the_picture_and_breaks_an_invariant(start):
    console = start(heap="tlsf")
    guest = console.guest
    console.run("a = malloc(32); b = malloc(32)")
    guest.call("store", console.a + 32, 0x4140)
    assert guest.state.get("tlsf_block.size", console.b - 16) == 0x4140
    assert "lists or headers are damaged" in guest.check()[0]


@pytest.mark.parametrize("key", ["heap", "eviction"])
def test_a_machine_that_needs_an_application_says_so(start, key):
    with pytest.raises(InputError, match="needs an application that defines `app_"):
        start(**{key: "app"})
