"""The walker against the agent, for the systems above the kernel API."""

import random
from dataclasses import replace
from itertools import islice

import pytest
from furnishing import (
    ALLOCATORS,
    EVERYTHING,
    OF_HEAPS,
    READ_WRITE,
    quick_only,
    settings,
    system_targets,
)
from kernel_view import LINEAR, PAGE, POPULATE, Console, mmap
from shaking import agents_sentences, damaged, differences, kernel_of, sentences

from pagewalk.guest.config import MachineConfig
from pagewalk.guest.guest import Guest
from pagewalk.language import parse_line
from pagewalk.walker import Kernel, snapshot
from pagewalk.walker.exhibits import exhibits
from pagewalk.walker.invariants import violations
from pagewalk.walker.users import frame_users
from pagewalk.wire.schema import STOPS


@pytest.fixture
def furnish():
    """Gives a console on a guest that uses every system."""
    guests = []

    def start(heap, **more):
        guests.append(guest := Guest(MachineConfig(**settings(heap) | more)))
        console = Console(guest)
        for line in EVERYTHING:
            statement = parse_line(line, console.names)
            outcome = guest.call(statement.function, *statement.args)
            assert outcome.error is None, line
            console.names[statement.name] = outcome.value
        return console

    yield start
    for guest in guests:
        guest.close()


@pytest.mark.parametrize("heap", quick_only("tlsf", ALLOCATORS))
def test_the_check_and_the_snapshot_are_the_agents_on_damaged_systems(furnish, heap):
    guest, rng = furnish(heap).guest, random.Random(heap)
    kernel, ram = kernel_of(guest), guest.qemu.ram
    assert differences(guest) == []
    assert sentences(kernel) == agents_sentences(guest) == []

    groups, pointers = system_targets(kernel)
    found = set()
    for _ in range(30 if heap == "tlsf" else 100):
        at = rng.choice(rng.choice(groups))
        before = ram[at : at + 8]
        word = damaged(rng, int.from_bytes(before, "little"), pointers)
        ram[at : at + 8] = word.to_bytes(8, "little")
        assert sentences(kernel) == agents_sentences(guest), (hex(at), hex(word))
        assert differences(guest) == [], (hex(at), hex(word))
        found |= {each.name for each in islice(violations(kernel), 20)}
        ram[at : at + 8] = before
    assert len(found) >= 5


@pytest.mark.long
@pytest.mark.parametrize("heap", ALLOCATORS)
def test_the_check_is_the_agents_on_a_damaged_heap(furnish, heap):
    guest, rng = furnish(heap).guest, random.Random(1)
    kernel, ram = kernel_of(guest), guest.qemu.ram
    groups, pointers = system_targets(kernel, of=OF_HEAPS)
    found = set()
    for _ in range(150):
        at = rng.choice(rng.choice(groups))
        before = ram[at : at + 8]
        word = damaged(rng, int.from_bytes(before, "little"), pointers)
        ram[at : at + 8] = word.to_bytes(8, "little")
        assert sentences(kernel) == agents_sentences(guest), (hex(at), hex(word))
        found |= {each.name for each in islice(violations(kernel), 20)}
        ram[at : at + 8] = before
    assert found == {"free_block_in_use", *(["allocator_list"] if heap != "bootalloc" else [])}


@pytest.mark.long
@pytest.mark.parametrize("heap", ["tlsf", "mimalloc"])
def test_the_snapshot_is_the_agents_at_every_probe_of_overlapping_calls(furnish, heap):
    console = furnish(heap, seed=ALLOCATORS.index(heap))
    guest, probes = console.guest, set()
    guest.call("vmcache_unfix", 1)
    for pair in (
        ("store(private + 4K, 1)", "load(shared + 12K)"),
        ("btree_insert(21, 1)", "vmcache_evict()"),
        ("exmap_free(surface, 64K)", "exmap_alloc(surface + 16K, 32K)"),
        ("snapshot_create()", "region_transfer(region, region + 8K, 1)"),
        ("snapshot_destroy(first)", f"mmap(NULL, 8K, {READ_WRITE}, MAP_SHARED, data, 0)"),
        ("realloc(d, 5000)", "free(a)"),
        ("vmcache_destroy()", "region_destroy()"),
        ("exmap_destroy()", "region_create(8K)"),
    ):
        for core, line in enumerate(pair):
            statement = parse_line(line, console.names)
            guest.start(core, statement.function, statement.args)
        while held := guest.advance(STOPS["atomic"]).held:
            probes |= {each.probe for each in held.values()}
            assert differences(guest) == [], (pair, held)
        assert sentences(kernel_of(guest)) == agents_sentences(guest) == []
    assert probes >= {"disk_read", "disk_write", "snapshot_share", "region_copy", "allocator_ask"}


@pytest.mark.long
@pytest.mark.parametrize("heap", ALLOCATORS)
def test_no_damage_to_the_list_of_records_makes_it_raise_or_loop(furnish, heap):
    """The agent would not survive most of these."""
    guest, rng = furnish(heap).guest, random.Random(heap)
    kernel, ram = kernel_of(guest), guest.qemu.ram
    listed = kernel.symbol("exhibits")
    places = list(range(listed.physical, listed.physical + listed.type.size - 8, 8))
    for exhibit in exhibits(kernel):
        if exhibit.places == 1:
            first = kernel.physical_of_pointer(exhibit.first)
            places += range(first, first + 8 * len(exhibit.fields), 8)
    pointers = [LINEAR, LINEAR + 48 * 2**20 - 8, 2**64 - 1, 2**63, 1]
    for _ in range(80):
        saved = {at: ram[at : at + 8] for at in rng.sample(places, 4)}
        for at, before in saved.items():
            word = damaged(rng, int.from_bytes(before, "little"), pointers)
            ram[at : at + 8] = word.to_bytes(8, "little")
        assert snapshot(kernel).get("geometry.cores") == 2
        assert len(sentences(kernel)) <= 20
        assert list(frame_users(kernel, 2100))
        for at, before in saved.items():
            ram[at : at + 8] = before


@pytest.mark.long
def test_a_layout_without_the_systems_still_serves():
    """As that of a kernel that was built with an earlier release."""
    with Guest(MachineConfig(cores=2, memory="32M")) as guest:
        mmap(guest, PAGE, flags=POPULATE)
        whole = kernel_of(guest)
        layout = replace(
            whole.layout,
            **{
                part: {
                    name: each
                    for name, each in getattr(whole.layout, part).items()
                    if "apps::" not in name and name not in ("exhibits", "systems")
                }
                for part in ("types", "symbols", "constants")
            },
        )
        kernel = Kernel(layout, whole.read, whole.start)
        assert list(guest.snapshot().changes_to(snapshot(kernel))) == []
        assert sentences(kernel) == []
        assert [user.role for user in frame_users(kernel, 300)] == ["kernel"]
