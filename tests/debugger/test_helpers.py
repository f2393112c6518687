"""The helpers in a real gdb, against the agent's snapshot and QEMU's own MMU."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest
from kernel_view import AREA, DESIGNS, LINEAR, OUTSIDE, PAGE, USER_END
from reading import (
    expected_entries,
    expected_llfree,
    expected_trees,
    printed_llfree,
    printed_trees,
    printed_used_frames,
    printed_walk,
)
from serving import PATIENCE, RW
from shaking import Shaker, damaged, kernel_of, targets

from pagewalk.debugger.program import find_gdb, gdb_arguments
from pagewalk.guest.assets import ASSETS
from pagewalk.guest.config import MachineConfig
from pagewalk.scenario import load_scenario
from pagewalk.scenario.runner import run_scenario
from pagewalk.wire.schema import PROBES

ROOT = Path(__file__).resolve().parents[2]
SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 12))]
EDGES = [0, USER_END, 2**47 - 1, 2**47, 2**63 + AREA, 2**64 - 2**47, 2**64 - 1, LINEAR - 1, LINEAR]


@pytest.fixture
def session(pool):
    return pool.create(MachineConfig(cores=2, memory="64M"))


def run(session, *lines, core=0):
    for line in lines:
        session.call(line, core, hold=False)


def hold(session, core, probe, line):
    session.call(line, core, hold=True)
    session.advance(frozenset({probe}), core)


def value(gdb, expression):
    return gdb(f"output {expression}").strip()


def qemus_translation(gdb, address):
    """QEMU's own page walk ignores the upper bits, which make the CPU fault."""
    answer = re.search(r"gpa: (\w+)", gdb(f"monitor gva2gpa {address:#x}"))
    return int(answer[1], 16) if answer and address >> 47 in (0, 2**17 - 1) else None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("design", DESIGNS)
def test_after_random_calls_the_commands_agree_with_the_agent_and_qemu(
    pool, attach_gdb, design, seed
):
    session, rng = (
        pool.create(MachineConfig(design=design, cores=3, memory="96M")),
        random.Random(seed),
    )
    shaker = Shaker(rng, lambda name, args, core: session.machine.run(name, args, core=core), 3)
    gdb = attach_gdb(session)
    for _ in range(2):
        gdb("detach")
        shaker.shake(8)
        state = session.snapshot()[1]
        gdb("target pagewalk")

        for bucket in (0, 1, 2, OUTSIDE):
            assert printed_trees(gdb(f"vm bucket {bucket}")) == expected_trees(state, bucket)

        starts = list(state.column("node.start").values()) + shaker.seen["address"]
        near = (
            start + rng.choice([-1, 0, 0, PAGE - 1, PAGE]) for start in rng.choices(starts, k=30)
        )
        translated = set()
        for address in (*EDGES, shaker.seen["address"][1] + 12345, *near):
            entries, physical = printed_walk(gdb(f"vm walk {address:#x}"))
            # The kernel's own accesses go on setting marks in the platform's entries.
            if not LINEAR <= address < LINEAR + 2**39 and address < 2**63:
                assert entries == expected_entries(state, address)
            assert physical == qemus_translation(gdb, address), hex(address)
            translated.add(physical is not None)
        assert translated == {True, False}

        counters = gdb("vm llfree")
        if design == "global":
            runs = re.findall(r"^ *(0x\w+) +(0x\w+)", counters, re.MULTILINE)
            sizes = {int(start, 16): int(end, 16) - int(start, 16) for start, end in runs}
            assert sizes == state.column("free_block.size")
            assert re.search(rf"shared pool +{state.get('page_pool.count', 64)}\n", counters)
            continue
        assert printed_llfree(counters) == expected_llfree(state)
        rows = printed_used_frames(gdb("vm llfree 0"))
        assert rows and rows == {row: state.get("frame_row.bits", row) for row in rows}
        owners = re.findall(r"^(\d+)-?(\d*) .* core (\d+)$", gdb("vm superblocks"), re.MULTILINE)
        assert state.column("superblock.owner") == {
            index: int(core)
            for first, last, core in owners
            for index in range(int(first), int(last or first) + 1)
        }


@pytest.mark.parametrize("seed", SEEDS)
def test_every_command_copes_with_what_gdb_writes(pool, attach_gdb, seed):
    session, rng = (
        pool.create(MachineConfig(design=DESIGNS[seed % 2 - 1], cores=2)),
        random.Random(seed),
    )
    shaker = Shaker(rng, lambda name, args, core: session.machine.run(name, args, core=core), 2)
    shaker.shake(3)
    guest, state = session.awake_guest(), session.snapshot()[1]
    groups, nodes = targets(kernel_of(guest), state), list(state.column("node.kind"))
    gdb = attach_gdb(session)
    assert gdb("vm check") == "All invariants hold.\n"
    for _ in range(4 if seed == 1 else 20):
        for at in (rng.choice(group) for group in rng.sample(groups, 4)):
            word = damaged(rng, int.from_bytes(guest.qemu.read_physical(at, 8), "little"), nodes)
            assert gdb(f"set var *(unsigned long *) {LINEAR + at:#x} = {word:#x}") == ""
        address, frame = rng.choice(shaker.seen["address"]), rng.randrange(2048, 2080)
        for line in (
            *("superblocks", "bucket", "bucket 0", "bucket outside", "llfree", "heap", "locks"),
            *("cores", "vma", f"vma {address}", f"walk {address}", f"frame {frame}"),
        ):
            answer = gdb(f"vm {line}")
            assert answer and "Error" not in answer, (line, answer)
        assert " = {parent = " in gdb(f"print $node({rng.choice(nodes)})")
        report = gdb("vm check")
    assert "The check " in report


def test_the_check_names_the_node_that_an_unlocked_tree_has_lost(pool, attach_gdb):
    path = ROOT / "scenarios" / "races" / "unlocked-vma-tree.yaml"
    scenario = load_scenario(path.read_bytes(), path.name)
    session = pool.create(scenario.machine)
    *_, last = run_scenario(scenario, session.machine)
    c, state = session.machine.names["c"], session.snapshot()[1]
    (node,) = (key for key, start in state.column("node.start").items() if start == c)

    gdb = attach_gdb(session)
    report = gdb("vm check")
    assert last.violations and report.splitlines()[: len(last.violations)] == [*last.violations]
    assert f"No tree leads to node {node:#x}.\n    It is the red VMA [{c:#x}, " in report
    assert re.search(rf"Not reachable from the root:\n.*\nR +{c:#x} ", gdb("vm bucket 0"))
    gdb("detach")
    batch = [find_gdb(), "-nx", "-batch", *gdb_arguments(gdb.socket), "-ex", "vm check"]
    assert subprocess.run(batch, capture_output=True, timeout=PATIENCE).returncode == 1


def test_a_rotation_is_drawn_half_done_and_a_panic_hides_nothing(session, attach_gdb):
    run(session, f"a = mmap(NULL, 4K, {RW})", f"b = mmap(NULL, 4K, {RW})")
    gdb = attach_gdb(session)
    a, b = (int(value(gdb, f'(long) &$vma("{name}")')) for name in "ab")
    gdb("vm break tree_rotate")
    assert "probe(Probe::tree_rotate" in gdb(f"vm call c = mmap(NULL, 4K, {RW})")
    gdb("delete")
    gdb("next 3")  # b has taken a's place at the root, and does not lead to a yet
    drawn, _, apart = gdb("vm bucket 0").partition("Not reachable from the root:")
    assert "write-locked by core 0" in drawn
    assert f"{b:#x}" in drawn and f"{a:#x}" not in drawn
    assert re.search(rf"^B .* {a:#x}$", apart, re.MULTILINE)
    assert f"! A link of {a:#x} leads to {b:#x}, which is drawn elsewhere" in apart
    assert "A call is under way on core 0" in gdb("vm check")
    gdb("continue")
    assert "!" not in gdb("vm bucket 0")
    assert gdb("vm check") == "All invariants hold.\n"

    gdb(f"set var $node({a:#x}).right.get() = 0xdead000")
    panic = gdb("vm call munmap(a, 4K)")
    assert "panicked" in panic
    assert re.search(r"^#\d+ .* vms::.* at guest/vms/space/rb_tree.cc", panic, re.MULTILINE)
    assert "vms::munmap (" in gdb("backtrace")
    assert "write-locked by core 0" in gdb("vm locks")
    assert f"The right link of this node leads there:\n    {b:#x}, VMA" in gdb("vm check")


@pytest.mark.parametrize(
    ("probe", "line"),
    [("superblock_commit", f"mmap(NULL, 3G, {RW})"), ("shootdown_begin", "munmap(a, 4K)")],
)
def test_the_check_does_not_blame_a_call_for_what_it_holds(session, attach_gdb, probe, line):
    run(session, f"a = mmap(NULL, 8K, {RW}|MAP_POPULATE)")
    hold(session, 0, probe, line)
    gdb = attach_gdb(session)
    gdb("set var $superblock(9) = 77")
    report = gdb("vm check")
    assert re.findall(r"^(?:lock|superblock|the entry) .*", report, re.MULTILINE) == [
        "superblock 9 holds 77"
    ]
    assert "A call is under way on core 0" in report


def test_every_probe_can_be_broken_on_and_stops_only_when_it_is_passed(session, attach_gdb):
    gdb = attach_gdb(session)
    source = "\n".join(path.read_text() for path in (ASSETS / "source").rglob("*.[ch]*"))
    added = {"free_run", "gdb_write", "gdb_resume"}
    in_kernel = set(re.findall(r"\bProbe::(?!app_)(\w+)", source)) - added
    assert {line.split()[0] for line in gdb("vm probes").splitlines()[1:]} == in_kernel
    for name in PROBES:
        expected = (
            r"(Breakpoint \d+ at .*\n|Note: .*\n)+" if name in in_kernel else ".*No line of.*\n"
        )
        assert re.fullmatch(expected, answer := gdb(f"vm break {name}")), answer
    gdb("delete")

    # One line chooses between the first two, and the last stands behind an `if`.
    for name in ("huge_install", "tree_undo", "row_clear", "entry_lost"):
        gdb(f"vm break {name}")
    assert "Breakpoint" not in gdb("vm call a = mmap(NULL, 4K, 3, 0x22|MAP_POPULATE)")
    assert "Breakpoint" in gdb("vm call mmap(NULL, 2M, 3, 0x22|MAP_POPULATE|MAP_HUGETLB)")
    assert value(gdb, "step") == "Probe::huge_install"
    gdb("continue")
    gdb("vm break entries_clear if range.size() == 4096")
    assert "probe(Probe::entries_clear" in gdb("vm call munmap(a, 4K)")
    assert "Bitfields::flip" in gdb("continue")


def test_held_cores_are_shown_in_the_subsystem_with_readable_values(session, attach_gdb):
    run(session, f"a = mmap(NULL, 16K, {RW})", f"page = mmap(NULL, 4K, {RW})")
    a = session.machine.names["a"]
    hold(session, 0, "entry_install", "store(a + 4K, 1)")
    hold(session, 1, "wait_end", "munmap(page, 4K)")
    gdb = attach_gdb(session)
    assert "vms::RwLock::lock_for_writing" in gdb.greeting and "hlt" not in gdb.greeting
    assert (session.halt.core, session.halt.file) == (1, "guest/vms/rw_lock.cc")
    assert re.findall(r'"(.*)"', gdb("info threads"))[:3] == ["core 0", "core 1", "agent"]
    assert re.search(r"the VMAs of bucket 0 +read-locked by core 0 +core 1", gdb("vm locks"))
    cores = gdb("vm cores")
    assert re.search(r"call +store\(a \+ 4K, 1\)\n +before +entry_install", cores)
    assert re.search(r"waits for +lock 0, of the VMAs of bucket 0", cores)

    assert "vms::PageTable::install" in gdb("thread 1")
    assert (session.halt.core, session.halt.function) == (0, "vms::PageTable::install")
    assert f"page = {a + PAGE:#x}\nframe = phys 0x" in gdb("info args")
    assert f"{a + PAGE:#x} is not mapped" in gdb("vm walk page")  # the local, not the page's name
    assert "a call under way has it" in gdb("vm frame frame.value / 4K")
    functions = re.findall(r"^#\d+ +(.*?) (?:\[\+\d+ folded\] )?\(", gdb("backtrace"), re.MULTILINE)
    assert functions[:2] == ["pass_probe", "vms::PageTable::install"]
    assert functions[6:8] == ["vms::AddressSpace::page_fault", "page fault in platform::store"]
    assert functions[-2:] == ["vms::store", "agent::execute"]
    assert not re.search(r"\?\?|Backtrace stopped", gdb("backtrace -no-filters"))

    gdb("up 3")
    span = f"[{a:#x}, {a + 4 * PAGE:#x}) 16K"
    shown = {
        "vma": rf"0x\w+ <VMA {re.escape(span)} rw->",
        "*vma": r"black VMA .* rw- = \{parent = 0x0, left = 0x\w+ <VMA .* 4K rw->, right = 0x0\}",
        "lock": "<lock 0: read-locked by core 0>",
        "bucket": r"@0x\w+ <bucket 0: 2 VMAs, 1 free range>",
        "(vms::Bucket &) *(vms::Bucket *) 0": "@0x0",  # as before a function's first line
        "entry": "0x0 <empty>",
        "$pte(address, 2)": r"0x\w+ <frame \d+: present write.*>",
        "vma->range()": re.escape(span),
        "vma->start.get() + 4095 + 1": rf"(\(void \*\) )?{a + PAGE:#x}",
        "address - vma->start": "4096",
        "vma->start == vma->left->end() && vma->size > 4096": "true",
        "vma->size / 4096": "4",
        "vma->colour == vms::Colour::black && !vma->right && vma->left->parent == vma": "true",
        "vma->right == 0 && vma->left != vma->right": "true",
        "vma->right != 0 && vma->right->size > 1": "false",
        "lock.state_.load().readers": "1",
        "space.superblocks.owners_[1]": "255 <free>",
        "space.memory.pooled_": "none",
        "space.memory.llfree_->trees_.trees_[0]": "<0 free, fixed, reserved>",
        "space.memory.llfree_->trees_.locals_[0].reservations[0]": r"<tree 0: \d+ free, row \d+>",
        "space.memory.llfree_->lower_.trees_[0].children[0]": "<0 free, huge>",
        '$address("a + 4K")': rf"(\(void \*\) )?{a + PAGE:#x}",
    }
    for expression, pattern in shown.items():
        assert re.fullmatch(pattern, text := value(gdb, expression)), (expression, text)
    assert session.machine.history.replayable_until is None  # gdb has called no function

    gdb("down 3")
    assert "Value returned is $1 = ok\n" in gdb("finish")
    assert f"the page at {a + PAGE:#x}" in gdb('vm frame $pte("a + 4K").frame().value / 4K')


def test_step_stays_in_the_subsystem_and_every_local_prints(session, attach_gdb):
    session.call(f"mmap(NULL, 4K, {RW})", 0, hold=True)
    gdb = attach_gdb(session)
    assert "Core 0 is held before call_begin" in gdb.greeting
    assert any("vms::mmap" in gdb("step") for _ in range(10))
    gdb("vm break superblock_claim")
    gdb("vm run")
    gdb("delete")
    functions = set()
    for _ in range(40):
        gdb("step")
        assert "<error" not in gdb("info locals")
        assert session.halt.file.startswith("guest/vms/"), session.halt
        functions.add(session.halt.function)
    assert len(functions) > 3

    gdb("break pass_probe")
    gdb("continue")
    assert session.halt.function == "pass_probe"


def test_mistakes_get_one_clear_line(session, attach_gdb):
    run(session, f"buffer = mmap(NULL, 4K, {RW})")
    gdb = attach_gdb(session)
    mistakes = {
        "vm bukcet 0": "Did you mean bucket?",
        "vm bucket 65": "There is no bucket 65. They go from 0 to 64.",
        "vm bucket 1 +": "syntax error",
        "vm walk": "Usage: vm walk ADDR",
        "vm walk bufer": "Did you mean buffer?",
        "vm walk 1.5G": "Invalid number",
        "vm walk 0x_": "not a number",
        "vm walk $space()": "not a number",
        "vm walk $unset": "not a number",
        "vm vma *(long *) 8": "Cannot access memory",
        "vm frame 0x900000": "is in frame 2304",
        "vm llfree 4": "There is no LLFree tree 4",
        "vm locks 3": "Usage: vm locks",
        "vm break tree_rotat": "Did you mean tree_rotate?",
        "vm break": "Usage: vm break PROBE",
        "vm probes zzz": "No probe has zzz",
        "vm call": "Usage: vm call",
        "vm call core 9: malloc(1)": "core 9",
        "vm call mmmap(0)": "mmap",
        "print $vma(0)": "No VMA holds 0x0.",
        "print $vma()": "Usage: $vma(ADDR)",
        "print $node(8)": "No node can lie at 0x8",
        "print $entry(1)": "No entry can lie at 0x1",
        "print $superblock(-1)": "There is no superblock",
        'print $pte("buffer")': "its walk ends in the PML4",
        'print $pte("buffer", 5)': "There is no level 5",
        "print $space().memory.pooled_->list_": "Cannot access memory",
        'print $vma("buffer").left->size == 1': "Cannot access memory at address 0x8",
    }
    for line, cause in mistakes.items():
        assert cause in (answer := gdb(line)) and answer.count("\n") == 1, (line, answer)
    assert gdb("complete vm walk buf") == "vm walk buffer\n"
    assert gdb("complete vm break tree_ro") == "vm break tree_rotate\n"
    for line in ("vm", "vm superblocks", "vm bucket", "vm vma", "vm vma buffer", "vm heap"):
        assert 0 < max(map(len, gdb(line).splitlines())) <= 80, line
    gdb("detach")
    assert "not attached" in gdb("vm bucket 0")


def test_an_editor_gets_the_same_through_mi(session, attach_gdb):
    run(session, f"a = mmap(NULL, 4K, {RW})")
    hold(session, 0, "vma_erase", "munmap(a, 4K)")
    gdb = attach_gdb(session)
    expected = printed_trees(gdb("vm bucket 0"))
    gdb("detach")
    commands = ["-enable-pretty-printing", "-stack-list-variables --all-values", "vm bucket 0"]
    lines = subprocess.run(
        [find_gdb(), "-nx", "--interpreter=mi", *gdb_arguments(gdb.socket)],
        input="\n".join([*commands, "vm walk nothing", "-target-detach", ""]),
        env=os.environ | {"LC_ALL": "C"},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=True,
    ).stdout.splitlines()
    assert [line for line in lines if line[0] not in "^*=~&@("] == []
    assert any(line.startswith("^done,variables=") and "black VMA [" in line for line in lines)
    console = "".join(json.loads(line[1:]) for line in lines if line[0] == "~")
    assert expected and printed_trees(console) == expected
    (error,) = (line for line in lines if line.startswith("^error"))
    assert "has the name nothing" in error


def test_the_script_in_the_manual_works(session, attach_gdb, tmp_path):
    manual = (ROOT / "docs" / "gdb-helpers.md").read_text()
    example = re.search(r"```python\n(.*?)```.*?```\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "resident.py").write_text(example[1])
    gdb = attach_gdb(session)
    for line, output in re.findall(r"\(gdb\) (.*)\n((?:(?!\(gdb\)).*\n)*)", example[2]):
        answer = gdb(line.replace("resident.py", str(tmp_path / "resident.py")))
        assert output.removesuffix("...\n") in answer
    assert "pages" in output
