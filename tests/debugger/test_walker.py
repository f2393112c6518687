"""The walker against the agent, which reads the same kernel from inside."""

import random
import re

import pytest
from kernel_view import ANONYMOUS, DESIGNS, FIXED, LINEAR, PAGE, POPULATE, RW, M, mmap
from shaking import Shaker, agents_sentences, damaged, differences, kernel_of, sentences, targets

from pagewalk.debugger.layouts import kernel_layout
from pagewalk.guest.config import MachineConfig
from pagewalk.guest.guest import Guest
from pagewalk.walker import Layout, snapshot, translate
from pagewalk.walker.paging import pages
from pagewalk.walker.users import frame_users
from pagewalk.walker.vmas import find_vma, vmas
from pagewalk.wire.generated import VIOLATIONS
from pagewalk.wire.schema import STOPS

SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 12))]
CORES = 2


@pytest.fixture(params=DESIGNS)
def guest(request):
    with Guest(MachineConfig(design=request.param, cores=CORES, memory="48M")) as booted:
        yield booted


def shaken(guest, seed, rounds):
    def call(function, args, core):
        return guest.call(function, *args, core=core)

    shaker = Shaker(random.Random(seed), call, guest.config.cores)
    shaker.shake(rounds)
    return shaker


def test_a_layout_survives_json_and_tells_its_version():
    layout = kernel_layout()
    assert Layout.from_json(layout.to_json()) == layout
    with pytest.raises(ValueError, match="version 0"):
        Layout.from_json(layout.to_json().replace('"version": 1', '"version": 0'))


def test_the_snapshot_is_the_agents_at_every_probe(guest):
    a = mmap(guest, 3 * PAGE, flags=POPULATE).value
    mmap(guest, PAGE)
    guest.start(0, "munmap", [a + PAGE, PAGE])
    guest.start(1, "mmap", [a - 8 * PAGE, PAGE, RW, ANONYMOUS | FIXED | POPULATE])
    probes = set()
    while held := guest.advance(STOPS["atomic"]).held:
        probes |= {each.probe for each in held.values()}
        assert differences(guest) == []
    assert probes >= {"tree_rotate", "wait_end", "shootdown_send", "entry_install"}


@pytest.mark.parametrize("seed", SEEDS)
def test_after_random_calls_every_used_frame_has_a_user_and_pages_translate(guest, seed):
    shaken(guest, seed, rounds=12)
    kernel, state = kernel_of(guest), guest.snapshot()
    assert differences(guest) == []
    assert sentences(kernel) == agents_sentences(guest)

    mapped = list(vmas(kernel))
    assert sum(vma.size for vma in mapped) == state.mapped_bytes()
    assert [vma.start for vma in mapped] == sorted(vma.start for vma in mapped)
    assert all(find_vma(kernel, vma.end - 1) == vma for vma in mapped)

    present = [page for page in pages(kernel) if page.is_present]
    assert present
    for page in present[:10]:
        last = page.address + page.size - 8
        assert translate(kernel, last) == guest.call("virt_to_phys", last).value
        assert page in [user.entry for user in frame_users(kernel, page.frame // PAGE)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_check_and_the_snapshot_are_the_agents_on_a_damaged_kernel(guest, seed):
    shaken(guest, seed, rounds=4)
    kernel, rng, ram = kernel_of(guest), random.Random(seed), guest.qemu.ram
    state = guest.snapshot()
    groups = targets(kernel, state)
    pointers = [*state.column("node.kind"), *(LINEAR + at for at in state.column("slab.nodes"))]
    found = set()
    for _ in range(50 if seed == 1 else 100):
        at = rng.choice(rng.choice(groups))
        before = ram[at : at + 8]
        word = damaged(rng, int.from_bytes(before, "little"), pointers)
        ram[at : at + 8] = word.to_bytes(8, "little")
        expected = agents_sentences(guest)
        assert sentences(kernel) == expected, (hex(at), hex(word))
        assert differences(guest) == [], (hex(at), hex(word))
        found |= {re.sub(r"\b(0x\w+|\d+)", "", each) for each in expected}
        ram[at : at + 8] = before
    assert len(found) > list(VIOLATIONS).index("system_frame") // 4


@pytest.mark.parametrize("seed", SEEDS)
def test_no_damage_makes_it_raise_or_loop(guest, seed):
    """The agent would not survive most of these."""
    shaken(guest, seed, rounds=2)
    sound, rng, ram = kernel_of(guest), random.Random(seed), guest.qemu.ram
    parts = [sound.symbol(name) for name in ("machine_layout", "regions", "cores")]
    parts += [sound.space[name] for name in ("design", "zone_count_", "superblocks.area_")]
    parts += [sound.space["superblocks.size_"], sound.space["memory"]]
    words = [part.physical + at for part in parts for at in range(0, min(part.type.size, 224), 8)]
    pointers = [LINEAR, LINEAR + 48 * M - 8, 2**64 - 1, 2**63, 1]
    for _ in range(20 if seed == 1 else 50):
        saved = {at & -8: ram[at & -8 : (at & -8) + 8] for at in rng.sample(words, 3)}
        for at, before in saved.items():
            word = damaged(rng, int.from_bytes(before, "little"), pointers)
            ram[at : at + 8] = word.to_bytes(8, "little")
        kernel = kernel_of(guest)
        assert snapshot(kernel).get("geometry.outside_bucket") == 64
        assert len(sentences(kernel)) <= 20
        list(frame_users(kernel, 2100))
        for at, before in saved.items():
            ram[at : at + 8] = before


def test_tables_that_all_name_each_other_are_walked_in_bounded_time(guest):
    a = mmap(guest, PAGE, flags=POPULATE).value
    table = guest.call("pte", a, 4).value
    frame = table & 0xF_FFFF_FFFF_F000
    guest.qemu.ram[frame : frame + PAGE] = table.to_bytes(8, "little") * 512
    kernel = kernel_of(guest)
    assert snapshot(kernel).get("pte.value", frame + PAGE - 8) == table & ~0x60
    assert len(sentences(kernel)) == 20
    assert translate(kernel, a + 8) == frame + 8


@pytest.mark.long
@pytest.mark.parametrize("design", DESIGNS)
def test_a_large_machine_with_a_hole_in_its_ram(design):
    with Guest(MachineConfig(design=design, cores=64, memory="5G")) as guest:
        shaken(guest, 1, rounds=20)
        assert differences(guest) == []
        assert sentences(kernel_of(guest)) == agents_sentences(guest)
