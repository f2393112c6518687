"""What a real gdb says of files, vmcache, exmap, snapshots and the heap allocators."""

import random
import re

import pytest
from furnishing import (
    ALLOCATORS,
    EVERYTHING,
    HEAP,
    KEYS,
    VMCACHE,
    settings,
    system_targets,
)
from interleavings import kernels_own
from kernel_view import LINEAR, PAGE
from serving import ok
from shaking import damaged, kernel_of

from pagewalk.guest.config import MachineConfig
from pagewalk.wire.generated import VIOLATIONS
from pagewalk.wire.schema import FIELDS

COMMANDS = ("files", "vmcache", "vmcache 0", "exmap", "snapshots", "heap", "locks", "cores")
HOLD = "All invariants hold.\n"
DATABASE = "$systems().database.object_"


@pytest.fixture
def furnish(pool):
    def start(lines=EVERYTHING, heap="tlsf", **more):
        session = pool.create(MachineConfig(**settings(heap) | more))
        for line in lines:
            session.call(line, 0, hold=False)
        return session

    return start


def hold(session, core, probe, line):
    session.call(line, core, hold=True)
    session.advance(frozenset({probe}), core)


def value(gdb, expression):
    return gdb(f"output {expression}").strip()


def rows(text, heading):
    """The words in each row of the table whose headings have this one."""
    (found,) = (part for part in text.split("\n\n") if heading in part.partition("\n")[0])
    return [line.split() for line in found.splitlines()[1:]]


def without_observed(changes):
    return [change for change in changes if not FIELDS[change[0]].observed]


def frame_at(gdb, address):
    """By QEMU's own page walk."""
    found = re.search(r"gpa: (\w+)", gdb(f"monitor gva2gpa {address:#x}"))
    return str(int(found[1], 16) // PAGE) if found else "-"


def test_the_commands_and_printers_agree_with_the_calls_the_agent_and_qemu(furnish, attach_gdb):
    session = furnish()
    names, state, gdb = session.machine.names, session.snapshot()[1], attach_gdb(session)
    shared, private = names["shared"], names["private"]

    files = gdb("vm files")
    assert [" ".join(row) for row in rows(files, "First block")] == [
        "3 data 32K 1 page_cache",
        "4 db 128K 9 vmcache",
    ]
    assert [hex(shared), hex(shared + 4 * PAGE), "16K", "shared", "3", "0x2000"] in rows(
        files, "Mapping"
    )
    cached = {row[2]: row for row in rows(files, "Arrival")}
    assert {int(row[0]): int(row[1]) for row in cached.values()} == state.column(
        "cached_page.block"
    )
    assert cached["data[2]"][3] == frame_at(gdb, shared)
    assert cached["data[2]"][-3:] == ["dirty", hex(shared), hex(private + 2 * PAGE)]
    assert "dirty" not in cached["data[0]"]
    assert "the page cache's copy of block 3" in gdb(f"vm frame {frame_at(gdb, shared)}")
    assert '"data", from 0x2000' in gdb("vm vma shared")

    cache = gdb("vm vmcache")
    pages = {int(row[0]): row[1:] for row in rows(cache, "Version")}
    assert {page + 1 for page in pages} == {*state.column("vmcache_slot.page_plus_one").values()}
    version = state.get("vmcache_page.word", 1) % 2**56
    assert " ".join(pages[1][:5] + pages[1][-2:]) == f"Shared 1 {version} 4K yes core 0"
    assert (pages[20][2:4], pages[20][-1]) == (
        ["8K", "no"],
        frame_at(gdb, names["base"] + 20 * PAGE),
    )
    leaves = re.findall(r"leaf +(?:\d+  )?(.*)", cache)
    assert [int(key) for keys in leaves for key in keys.split()] == sorted(KEYS)
    assert rows(gdb("vm vmcache 1"), "Value")[0] == ["10", "0xb"]
    assert gdb("vm vmcache 21").startswith("Page 21 is part of page 20.\nPage 20 is Unlocked")

    exmap = gdb("vm exmap")
    assert [row[0] for row in rows(exmap, "Mapped pages")] == ["0", "2", "8-9"]
    free = [str(state.get("exmap_interface.free", each)) for each in (0, 1)]
    assert rows(exmap, "Steals") == [["0", free[0], "0", "0", "-"], ["1", free[1], "0", "1", "0"]]

    now, first, second = (
        [frame_at(gdb, names[view] + page * PAGE) for page in range(4)]
        for view in ("region", "first", "second")
    )
    assert rows(gdb("vm snapshots"), "Snapshot 1") == [
        ["0", now[0], "+1", first[0], second[0], "+1"],
        ["1", now[1], "+2", first[1], "+2", second[1], "+2"],
        ["3", now[3], "w", "-", "-"],
    ]

    shown = {
        "$vmcache_page(1)": f"<Shared 1, version {version}, dirty, 1 page>",
        "$vmcache_page(31).word": "<Evicted, version 0>",
        "$vmcache_page(21).shape": "<clean, part of a larger page>",
        "$btree_node(1)": "<leaf with 4 keys, before page 4: 10 15 20 25>",
        f"{DATABASE}->cache.holds_[0]": "<page 1>",
        "$systems().files.directory.files_[0].name": '"data"',
        "$systems().files.directory.files_[1]": '<file "db": 32 blocks from 9, used by vmcache>',
        "$systems().files.mappings.mappings_[9]": "<no mapping>",
        "$systems().files.cache.state_.policy": "0 <clock>",
        "$systems().files.cache.pages_[1]": f"<block 3 in frame {cached['data[2]'][3]}, arrival 2>",
        "$systems().files.lock_": "<lock 133: unlocked>",
        "$systems().exmap.object_->pool_.interfaces_[1]": (
            f"<{free[1]} free, 0 waiting, 1 steal, last from 0>"
        ),
        "$systems().region.object_->snapshots_[0]": f"<snapshot at {names['first']:#x}>",
    }
    assert {expression: value(gdb, expression) for expression in shown} == shown
    assert session.machine.history.replayable_until is None  # gdb has called no function
    assert max(len(line) for each in COMMANDS for line in gdb(f"vm {each}").splitlines()) <= 80


def test_the_check_fails_for_each_invariant_that_gdb_breaks(furnish, attach_gdb):
    gdb = attach_gdb(furnish())
    cache, exmap = "$systems().files.cache", "$systems().exmap.object_"
    shared_frame = '$pte("first + 4K").frame().value / 4096'
    counts = "$systems().region.object_->counts_.parts_[0]"
    damage = [
        ("system_frame", f"{cache}.pages_[0].frame.value_.value", "= 4096"),
        ("system_frame", '$pte("surface").bits', "^= 1ul << 40"),
        ("system_frame", '$pte("region + 12K").bits', "^= 1ul << 40"),
        ("private_page_shared", '$pte("private").bits', "|= 2"),
        ("page_cache_count", f"{cache}.state_.misses.value_", "+= 1"),
        ("exmap_frames", f"{exmap}->pool_.interfaces_[0].free.bits_", "-= 1"),
        ("page_fixed", "$vmcache_page(2).word.bits_", "|= 253ul << 56"),
        ("dirty_page_lost", "$vmcache_page(30).shape.bits_", "= 1"),
        (
            "page_without_frame",
            f"{DATABASE}->cache.resident_.slots_[17].page_plus_one.bits_",
            "= 31",
        ),
        ("resident_set", "$vmcache_page(30).word.bits_", "= 0"),
        ("btree_node", "$btree_node(1).body.__elems_[1]", "= 99"),
        ("btree_node", "$btree_node(1).count", "= 32"),
        ("share_count", f"{counts}[{shared_frame}].others.bits_", "= 1"),
        ("shared_frame_writable", '$pte("region + 4K").bits', "|= 2"),
        ("free_block_in_use", "$systems().heap_.value().ledger_.rows_[99].used.value_", "= 1"),
        ("allocator_list", '*(long *) $address("d - 16")', "= 48"),
    ]
    systems_own = list(VIOLATIONS)[list(VIOLATIONS).index("system_frame") :]
    assert {name for name, _, _ in damage} == {*systems_own}
    for name, place, change in damage:
        assert gdb("vm check") == HOLD
        assert gdb(f"set var $before = {place}") == gdb(f"set var {place} {change}") == "", place
        sentence = r"\w+".join(map(re.escape, re.split(r"\{.*?\}", VIOLATIONS[name])))
        assert re.fullmatch(f"({sentence}\n)+The check found .*\n", gdb("vm check")), name
        gdb(f"set var {place} = $before")


def expected_heap(state, heap):
    """A table's heading, what to take from each of its rows, and what the agent's state says."""

    def places(field):
        return sorted(state.column(field).items())

    if heap == "buddy":
        lines = (f"{size.bit_length() - 13} {at:#x}" for at, size in places("buddy_free.size"))
        return "Order", lambda row: " ".join(row[::2]), {*lines}
    if heap == "tlsf":
        blocks = places("tlsf_block.size")
        lines = (f"{at:#x} {size & -2} {'free' if size & 1 else 'used'}" for at, size in blocks)
        return "Header", lambda row: " ".join([row[0], *row[2:]]), {*lines}
    if heap == "tinyalloc":
        at = state.get("tinyalloc.free")
        line = f"{at:#x} {state.get('tiny_block.start', at):#x} {state.get('tiny_block.size', at)}"
        return "Free descriptor", " ".join, {line}
    fields = ("block_size", "cut", "used")
    lines = (
        " ".join([hex(start), *(str(state.get(f"mi_page.{name}", at)) for name in fields)])
        for at, start in places("mi_page.start")
    )
    return "local_free", lambda row: " ".join([row[0], *row[2:5]]), {*lines}


# A record of the allocator, how it prints, and a word in it whose damage the check must find.
RECORDS = {
    "bootalloc": (
        '*(apps::heaps::bootalloc::Header *) $address("a - 16")',
        "<block of 32 bytes>",
        "$heap_allocator().state_.top.bits_ -= 16",
    ),
    "buddy": (
        "*$heap_allocator().lists_[9].first",
        r"free block of 2M = \{next = 0x0, previous = 0x0\}",
        "$heap_allocator().lists_[9].first->next.get() = 8",
    ),
    "tlsf": (
        '*(apps::heaps::tlsf::Header *) $address("d - 16")',
        r"used block of 32 bytes = \{below = 0x\w+ <free block of 752 bytes>\}",
        '*(long *) $address("b") = 8',
    ),
    "tinyalloc": (
        "*$heap_allocator().state_.free",
        r"block \[0x\w+, 0x\w+\) 736B = \{next = 0x0\}",
        "$heap_allocator().state_.free->next.get() = $heap_allocator().state_.free.get()",
    ),
    "mimalloc": (
        "*$heap_allocator().heaps_[0].pages[1]",
        r"page of 32-byte blocks at 0x\w+: 2 used of 128 cut = \{free = .*thread_free = 0x0.*",
        '*(long *) $address("b") = 8',
    ),
}


@pytest.mark.long
@pytest.mark.parametrize("heap", ALLOCATORS)
def test_vm_heap_draws_each_allocator_and_its_damage(furnish, attach_gdb, heap):
    session = furnish(HEAP, heap)
    names, state, gdb = session.machine.names, session.snapshot()[1], attach_gdb(session)
    text = gdb("vm heap")
    held = rows(text, "Held block")
    assert {name: int(start, 16) for start, _, name in held} == {n: names[n] for n in "adef"}
    assert sum(int(size) for _, size, _ in held) == state.get("heap.bytes")
    assert max(map(len, text.splitlines())) <= 80
    if heap == "bootalloc":
        assert f"never used [{state.get('bootalloc.top'):#x}, " in text
    else:
        heading, summarise, expected = expected_heap(state, heap)
        assert expected and {summarise(row) for row in rows(text, heading)} == expected

    record, printed, damage = RECORDS[heap]
    assert re.fullmatch(printed, value(gdb, record))
    assert gdb("vm check") == HOLD
    assert gdb(f"set var {damage}") == ""
    assert gdb("vm check").startswith("the heap allocator")
    assert ("half changed or damaged" in gdb("vm heap")) == (heap != "bootalloc")
    assert rows(gdb("vm heap"), "Held block") == held


@pytest.mark.long
def test_a_tree_larger_than_the_pool_is_drawn_as_far_as_it_is_resident(furnish, attach_gdb):
    keys = random.Random(1).sample(range(1000), 300)
    lines = ['db = open("db", 768K)', "vmcache_create(db, 110, VMCACHE_EXMAP)", "btree_open(4)"]
    session = furnish([*lines, *(f"btree_insert({key}, 1)" for key in keys)])
    state, gdb = session.snapshot()[1], attach_gdb(session)
    assert gdb("vm vmcache").count("These are the first 100. Add `all` for the rest.") >= 1
    text = gdb("vm vmcache all")
    drawn = re.findall(r"^[ │├└─|`-]*(\d+) +(?:leaf|inner)", text, re.MULTILINE)
    resident = state.column("vmcache_slot.page_plus_one").values()
    assert sorted(int(page) + 1 for page in drawn) == sorted(resident)
    on_disk = re.search(r"(\d+) +on disk", text)[1]
    assert "only on the disk" in gdb(f"print $btree_node({on_disk})")
    assert re.search(rf'file +"db"\n.*\n +mapped +{len(resident)}\n', gdb("vm exmap"))
    assert gdb("vm check") == HOLD

    gdb("set var $btree_node(0).body.__elems_[254] = 0")
    gdb("set var $btree_node(0).body.__elems_[255] = 999")
    assert re.search(r"0 +! +drawn elsewhere\n.*999 +! +beyond the file", gdb("vm vmcache"))


@pytest.mark.long
def test_it_says_what_cores_wait_for_in_the_systems(furnish, attach_gdb):
    session = furnish(cores=8)
    session.call("vmcache_fix(2)", 0, hold=False)
    hold(session, 1, "wait_end", "vmcache_read(2)")
    hold(session, 2, "disk_read", "load(shared + 12K)")
    hold(session, 3, "wait_end", "fsync(data)")
    hold(session, 4, "region_fault", "region_add(region + 8K, 1)")
    hold(session, 5, "wait_end", "region_read(region + 8K)")
    gdb = attach_gdb(session)
    assert re.findall(r"waits for +(.*)", gdb("vm cores")) == [
        "vmcache's page 2, which is Locked by core 0",
        "lock 133, of the files: write-locked by core 2",
        "the latch of a page of the region",
    ]
    assert re.search(r"133 +the files +write-locked by core 2 +core 3", gdb("vm locks"))


@pytest.mark.long
@pytest.mark.parametrize(
    ("probe", "line", "command", "pattern"),
    [
        ("disk_read", "load(shared + 12K)", "locks", "the files +write-locked by core 0"),
        ("btree_split", "btree_insert(21, 1)", "vmcache", r"\n +1 +Locked"),
        ("shootdown_begin", "exmap_free(surface, 64K, 0)", "exmap", r"\n +0 +3 +4 "),
        ("snapshot_share", "snapshot_create()", "snapshots", "create, 1 page table unfinished"),
        ("tlsf_merge", "free(d)", "locks", "the heap allocator +write-locked by core 0"),
        ("snapshot_drop", "region_destroy()", "snapshots", "destroy, 1 page table unfinished"),
    ],
)
def test_a_halt_in_the_middle_of_a_call(routes, attach_gdb, probe, line, command, pattern):
    machine = routes.create(*EVERYTHING, "vmcache_unfix(1)", **settings())
    gdb = attach_gdb(machine.session)
    gdb(f"vm break {probe}")
    assert "Breakpoint" in gdb(f"vm call {line}")
    gdb("delete")
    assert re.search(pattern, answer := gdb(f"vm {command}")), answer
    report = gdb("vm check")
    assert "A call is under way on core 0" in report and "no call is running" not in report

    # What the page gets from the walker differs from the trace only by the step under way.
    for _ in range(12):
        assert len(ok(machine.get("/halt"))["changes"]) < 20
        assert machine.state()["entities"]["file"]["0x4"]["blocks"] == "0x20"
        assert "<error" not in gdb("info locals") + gdb("info args")
        assert all("Error" not in gdb(f"vm {each}") for each in COMMANDS)
        gdb("step")
    gdb("continue")
    assert gdb("vm check") == HOLD
    assert without_observed(ok(machine.get("/halt"))["changes"]) == []


@pytest.mark.long
def test_a_write_from_gdb_becomes_a_step_of_the_trace(routes, attach_gdb):
    machine = routes.create(*VMCACHE, **settings())
    steps, gdb = machine.status()["steps"], attach_gdb(machine.session)
    gdb("set var $vmcache_page(30).shape.bits_ = 1")
    gdb("detach")
    (step,) = machine.steps(steps)
    assert without_observed(step["changes"]) == [["vmcache_page.shape", "0x1e", "0x0", "0x1", 1]]
    assert machine.violations() == ["vmcache's page 30 is evicted but dirty"]
    kept = machine.session.machine
    trace = kept.recording.trace
    assert kernels_own(trace.state_at(trace.end)) == kernels_own(kept.snapshot())


@pytest.mark.long
@pytest.mark.parametrize(
    ("line", "function"),
    [("btree_lookup(10)", "apps::BTree::lookup"), ("munmap(base - 4K, 4K)", "apps::Files::munmap")],
)
def test_step_leads_into_the_systems(furnish, attach_gdb, line, function):
    session = furnish(VMCACHE)
    session.call(line, 0, hold=True)
    gdb = attach_gdb(session)
    assert any(f"{function} (" in gdb("step") for _ in range(80))


@pytest.mark.long
def test_a_watchpoint_stops_at_a_change_of_a_pages_word_or_node(furnish, attach_gdb):
    gdb = attach_gdb(furnish(VMCACHE))
    gdb("watch -l $vmcache_page(2).word")
    stop = gdb("vm call btree_insert(51, 1)")
    assert re.search(r"Old value = <Unlocked, (version \d+)>\nNew value = <Locked, \1>", stop), stop
    gdb("delete")
    gdb("watch -l $btree_node(2).count")
    assert "Old value = 2\nNew value = 3" in gdb("continue")


@pytest.mark.long
@pytest.mark.parametrize("heap", ALLOCATORS)
def test_every_command_copes_with_what_gdb_writes(furnish, attach_gdb, heap):
    session, rng = furnish(heap=heap), random.Random(heap)
    guest = session.awake_guest()
    groups, pointers = system_targets(kernel_of(guest), of=("",))
    gdb = attach_gdb(session)
    for _ in range(20):
        for at in (rng.choice(group) for group in rng.sample(groups, 3)):
            word = damaged(rng, int.from_bytes(guest.qemu.read_physical(at, 8), "little"), pointers)
            assert gdb(f"set var *(unsigned long *) {LINEAR + at:#x} = {word:#x}") == ""
        for line in (*(f"vm {each}" for each in COMMANDS), "print $systems()", "vm check"):
            assert (answer := gdb(line)) and "Error" not in answer, (line, answer)
        gdb("print $heap_allocator()")
    assert "The check " in answer


@pytest.mark.long
def test_a_machine_without_them_and_mistakes_get_one_clear_line(pool, furnish, attach_gdb):
    plain, furnished = attach_gdb(pool.create(MachineConfig(cores=2))), attach_gdb(furnish(VMCACHE))
    for gdb, line, cause in (
        (plain, "vm files", "has no disk"),
        (plain, "vm vmcache 3", "There is no vmcache"),
        (plain, "vm exmap", "There is no exmap"),
        (plain, "vm snapshots", "There is no region"),
        (plain, "print $vmcache_page(0)", "There is no vmcache"),
        (plain, "print $btree_node(0)", "There is no vmcache"),
        (plain, "vm heap 3", "Usage: vm heap [all]"),
        (furnished, "vm vmcache 32", "There is no page 32. They go from 0 to 31."),
        (furnished, "vm vmcache bse", "Did you mean base?"),
        (furnished, "print $vmcache_page(-1)", "There is no page"),
        (furnished, "print $btree_node(30)", "not resident"),
    ):
        assert cause in (answer := gdb(line)) and answer.count("\n") == 1, (line, answer)
    assert "pools_" in plain("print $heap_allocator()")
