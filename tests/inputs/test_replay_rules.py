"""Each rule of the replay, on small logs and the real kernel."""

import io
import random
import tracemalloc
from collections import Counter

import pytest

from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.machine import Machine
from pagewalk.strace import Replay
from pagewalk.strace.log import Log

PAGE = 4096
BASE = 0x7F00_0000_0000
RW, ANON = "PROT_READ|PROT_WRITE", "MAP_PRIVATE|MAP_ANONYMOUS"


def at(page):
    return hex(BASE + page * PAGE)


def mmap(page, pages, *, flags=ANON, prot=RW):
    address = at(page) if "FIXED" in flags else "NULL"
    return f"mmap({address}, {pages * PAGE}, {prot}, {flags}, -1, 0) = {at(page)}"


def munmap(page, pages):
    return f"munmap({at(page)}, {pages * PAGE}) = 0"


def mremap(page, pages, new_page, new_pages, flags="MREMAP_MAYMOVE"):
    target = f", {at(new_page)}" if "FIXED" in flags else ""
    sizes = f"{pages * PAGE}, {new_pages * PAGE}"
    return f"mremap({at(page)}, {sizes}, {flags}{target}) = {at(new_page)}"


def halves(thread, line):
    """The two lines of a call that another thread's line interrupts."""
    call, result = line.rsplit(") = ", 1)
    name = call.partition("(")[0]
    return f"{thread} {call} <unfinished ...>", f"{thread} <... {name} resumed>) = {result}"


class Watched:
    """A real machine that also lists the calls it is given."""

    def __init__(self, machine):
        self.calls = []
        self.snapshot = machine.snapshot
        self._machine = machine

    def run(self, function, args, **options):
        self.calls.append((options["core"], function))
        return self._machine.run(function, args, **options)

    def vmas(self):
        state = self.snapshot()
        fields = ("node.start", "node.size", "node.prot")
        nodes = [node for node, kind in state.column("node.kind").items() if kind == 1]
        return [tuple(state.get(field, node) for field in fields) for node in nodes]


@pytest.fixture(scope="module")
def machine():
    with Machine(MachineConfig(cores=3, memory=64 << 20), record=False) as machine:
        yield machine


@pytest.fixture
def kernel(machine):
    watched = Watched(machine)
    yield watched
    assert machine.check() == []
    for start, size, _ in watched.vmas():
        machine.run("munmap", (start, size))


@pytest.fixture
def replay(kernel):
    def run(*lines, end="\n", touch=False, encoding="utf-8"):
        stream = io.BytesIO(("\n".join(lines) + end).encode(encoding))
        calls = Replay(stream, "log", kernel, cores=3, touch=touch)
        list(calls)
        summary = calls.summary()
        assert summary["mismatches"] == []
        return summary | {"pages": summary["mapped_bytes"] // PAGE}

    return run


def test_threads_go_to_cores_in_turn(replay, kernel):
    replay(*(f"{thread} {mmap(n, 1)}" for n, thread in enumerate([9, 5, 9, 7, 6, 5])))
    assert [core for core, _ in kernel.calls] == [0, 1, 0, 2, 0, 1]


def test_the_first_thread_keeps_its_core_when_its_id_appears(replay, kernel):
    lines = [mmap(0, 1), "strace: Process 8 attached", f"[pid 8] {mmap(1, 1)}"]
    assert replay(*lines, f"[pid 7] {mmap(2, 1)}", mmap(3, 1))["threads"] == 2
    assert [core for core, _ in kernel.calls] == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("call", "function", "pages"),
    [
        (munmap(1, 2), "munmap", 2),
        (f"mprotect({at(1)}, 8192, PROT_READ) = 0", "mprotect", 4),
        (f"madvise({at(1)}, 8192, MADV_DONTNEED) = 0", "madvise", 4),
        (mmap(1, 2, flags=f"{ANON}|MAP_FIXED"), "mmap", 4),
    ],
)
def test_a_call_over_neighbours_of_linux_alone_is_split(replay, kernel, call, function, pages):
    summary = replay(f"1 {mmap(0, 2)}", f"2 {mmap(2, 2)}", f"3 {call}")
    assert (summary["pages"], summary["calls"], summary["split"]) == (pages, 3, 1)
    assert kernel.calls[2:] == [(2, function), (2, function)]


def test_a_call_over_a_hole_spares_what_this_kernel_put_there(replay):
    lines = [mmap(0, 3), munmap(1, 1), mmap(100, 1), munmap(0, 3)]
    assert replay(*lines)["pages"] == 1


def test_map_fixed_into_a_hole_spares_what_this_kernel_put_there(replay):
    lines = [mmap(0, 3), munmap(1, 1), mmap(100, 1), mmap(0, 4, flags=f"{ANON}|MAP_FIXED")]
    assert replay(*lines)["pages"] == 5


def test_growth_in_place_may_move_here(replay):
    lines = [mmap(100, 1), mmap(0, 2), mremap(0, 2, 0, 9, "0"), munmap(8, 1)]
    assert replay(*lines)["pages"] == 9


@pytest.mark.parametrize(
    ("call", "pages"),
    [
        (mremap(0, 2, 50, 6), 6),
        (mremap(0, 0, 50, 2), 4),
        (mremap(0, 2, 50, 2, "MREMAP_MAYMOVE|MREMAP_DONTUNMAP"), 4),
    ],
)
def test_mremap_of_a_shared_file(replay, call, pages):
    assert replay(mmap(0, 2, flags="MAP_SHARED"), call)["pages"] == pages


def test_munmap_acts_at_its_first_line_and_mmap_at_its_last(replay):
    unmap, remap = halves(1, munmap(0, 4)), halves(2, mmap(0, 3))
    summary = replay(f"1 {mmap(0, 4)}", remap[0], unmap[0], remap[1], unmap[1])
    assert (summary["pages"], summary["calls"]) == (3, 3)


def test_mremap_frees_at_its_first_line_and_takes_at_its_last(replay):
    first, last = halves(1, mremap(0, 2, 10, 4))
    lines = [f"1 {mmap(0, 2)}", f"2 {mmap(10, 8)}", first, f"2 {munmap(10, 8)}", f"2 {mmap(0, 1)}"]
    assert replay(*lines, last)["pages"] == 5


def test_an_unfinished_munmap_that_fails_unmaps_nothing(replay):
    first, _ = halves(1, munmap(0, 2))
    summary = replay(f"1 {mmap(0, 2)}", first, "1 <... munmap resumed>) = -1 EPERM (Not permitted)")
    assert (summary["pages"], summary["skipped_by_reason"]) == (2, {"failed_on_linux": 1})


def test_the_heap(replay, kernel):
    breaks = [(0x5000, 0x5000), (0x7001, 0x7001), (0x9000, 0x9000), (2**40, 0x9000), (0x6800,) * 2]
    summary = replay(*(f"brk({asked:#x}) = {result:#x}" for asked, result in breaks))
    assert (summary["pages"], summary["skipped_by_reason"]) == (2, {"failed_on_linux": 1})
    assert [function for _, function in kernel.calls] == ["mmap", "mremap", "mremap"]


def test_a_heap_that_mprotect_has_split_still_grows_and_shrinks(replay):
    lines = ["brk(NULL) = 0x5000", "brk(0x9000) = 0x9000", "mprotect(0x8000, 4096, PROT_NONE) = 0"]
    assert replay(*lines, "brk(0xb000) = 0xb000", "brk(0x7000) = 0x7000")["pages"] == 2


def test_execve_empties_the_address_space_unless_it_fails(replay):
    execve = 'execve("/bin/x", ["x", "f() = 0"], 0x7ffe /* 3 vars */) = '
    before = ["brk(NULL) = 0x5000", "brk(0x9000) = 0x9000", mmap(0, 8), execve + "0"]
    after = ["brk(NULL) = 0x70000", "brk(0x71000) = 0x71000", mmap(0, 1), execve + "-1 ENOENT (No)"]
    assert replay(*before, *after, "+++ exited with 0 +++")["pages"] == 2


def test_a_childs_lines_may_come_before_its_id(replay):
    summary = replay(
        f"1 {mmap(0, 2)}",
        "1 vfork( <unfinished ...>",
        '2 execve("/bin/x", ["x"], 0x7ffe /* 3 vars */) = 0',
        f"3 {mmap(4, 1)}",
        "2 clone(child_stack=0x7f00, flags=CLONE_VM|CLONE_THREAD) = 4",
        f"4 {munmap(0, 2)}",
        "1 <... vfork resumed>) = 2",
    )
    assert (summary["pages"], summary["skipped_by_reason"]) == (3, {"other_process": 1})
    assert "Only the first process" in summary["notes"][0]


def test_a_clone3_whose_flags_are_not_shown_makes_a_thread(replay):
    summary = replay("1 clone3(0x7ffe41641dc0, 0x58) = 0x1a47", f"6727 {mmap(0, 2)}")
    assert (summary["pages"], summary["skipped"]) == (2, 0)


def test_calls_on_memory_from_before_the_log_are_skipped(replay):
    lines = [munmap(0, 1), mremap(4, 1, 8, 2), f"mprotect({at(8)}, 4096, PROT_READ) = 0"]
    summary = replay(*lines)
    assert (summary["pages"], summary["skipped_by_reason"]) == (0, {"mapped_before_log": 3})


@pytest.mark.parametrize(
    ("flags", "pages"),
    [
        ("MAP_SHARED_VALIDATE|MAP_SYNC", 1),
        ("0x8 /* MAP_??? */|MAP_ANONYMOUS", 1),
        (f"{ANON}|MAP_FIXED_NOREPLACE|MAP_OF_THE_FUTURE", 1),
        (f"{ANON}|MAP_HUGETLB|21<<MAP_HUGE_SHIFT", 512),
        (f"{ANON}|MAP_POPULATE|MAP_LOCKED", 1 << 18),
    ],
)
def test_mappings_that_this_machine_could_not_make_as_they_are(replay, flags, pages):
    assert replay(mmap(0, pages, flags=flags))["pages"] == pages


def test_all_advice_that_linux_took_is_taken(replay):
    lines = [f"madvise({at(0)}, 1073741824, {advice}) = 0" for advice in range(110) if advice != 9]
    remove = f"madvise({at(-1)}, 4096, MADV_REMOVE) = 0"  # Linux takes it only for shared memory
    summary = replay(mmap(0, 1 << 18), *lines, mmap(-1, 1, flags="MAP_SHARED"), remove)
    assert summary["replayed"] > 25
    assert summary["skipped_by_reason"].keys() == {"unknown_advice"}


def test_touch_gives_frames_to_writable_pages_only(replay, kernel, machine):
    lines = [mmap(0, 4, prot="PROT_NONE"), f"mprotect({at(1)}, 8192, {RW}) = 0"]
    assert replay(*lines, touch=True)["touched_bytes"] == 2 * PAGE
    start = min(kernel.vmas())[0]
    frames = [machine.run("virt_to_phys", [start + n * PAGE]).value for n in range(4)]
    assert [frame != 0 for frame in frames] == [False, True, True, False]


def test_garbled_and_half_calls_are_skipped(replay):
    first, last = halves(1, mmap(8, 1))
    summary = replay(last, f"1 {mmap(0, 2)}", f"1 {mremap(0, 2, 0, 1 << 51)}", first)
    assert (summary["pages"], summary["skipped_by_reason"]) == (2, {"incomplete": 3})


def test_other_output_is_not_mistaken_for_calls(replay):
    summary = replay(
        "Starting mmap(2) test",
        f"50% done{mmap(0, 8)}",
        f'write(1, "{munmap(0, 8)}", 30) = 30',
        f"munmap({at(0)}, 4096Hello (again)",
        "more output",
        ") = 0",
        f"mprotect({at(1)}, 4096, PROT_READHello) = 0",
        f"mremap({at(2)}, 4096, 4096, 0x1Done) = {at(20)}",
        "--- SIGSEGV {si_signo=SIGSEGV, si_addr=NULL} ---",
        " > /usr/lib/libc.so.6(munmap+0x7) [0x1019a7]",
        f"process_madvise(3, [{{iov_base={at(0)}, iov_len=4096}}], 1, MADV_COLD, 0) = 4096",
        "\0\1" * 100_000,
        f"\x1b[33m{munmap(7, 1)}\x1b[0m",
    )
    assert (summary["pages"], summary["calls"]) == (6, 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_on_windows(replay, encoding):
    assert replay(f"1 {mmap(0, 2)}\r", f"1 {munmap(0, 1)}", end="", encoding=encoding)["pages"] == 1


@pytest.mark.parametrize("last", [mmap(256, 1), munmap(0, 1), "brk(0x56000000) = 0x56000000"])
def test_a_last_line_counts_only_if_it_is_whole(last):
    for length in range(len(last) + 1):
        log = Log(io.BytesIO(f"{mmap(0, 2)}\n{last[:length]}".encode()), "log")
        ended = [event for event in log if event and event.is_last_line]
        assert len(ended) == 1 + (length == len(last)), last[:length]


@pytest.mark.parametrize(
    ("data", "part"),
    [
        (b"", "empty"),
        (b"Dear reader,\nmmap(2) is a call.\n", "no strace lines"),
        (random.Random(1).randbytes(5000), "binary"),
        (b"\x1f\x8b\x08", "Unpack"),
        (b"% time  seconds  usecs/call  calls  errors syscall\n", "without -c"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_log(data, part):
    with pytest.raises(InputError, match=part):
        Log(io.BytesIO(data), "log")


def test_the_size_limit(tmp_path):
    with (tmp_path / "log").open("w+b") as stream:
        stream.truncate((1 << 30) + 1)
        with pytest.raises(InputError, match="1 GiB"):
            Log(stream, "log")


def test_memory_does_not_grow_with_the_log():
    stream = io.BytesIO(f"{mmap(0, 1)}\n{munmap(0, 1)}\n".encode() * 5000 + b"x" * (8 << 20))
    tracemalloc.start()
    events = sum(event is not None for event in Log(stream, "log"))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert events == 20_000
    assert peak < 2 << 20


def random_log(rng, length):
    """Calls that Linux could have answered so, and the permission of each page afterwards."""
    pages, lines = {}, []
    while len(lines) < length:
        start, size, prot = rng.randrange(120), rng.randint(1, 12), rng.choice([0, 1, 3, 5])
        span = range(start, start + size)
        held = {pages.get(page) for page in span}
        kind = rng.choice(["mmap", "mmap", "fixed", "munmap", "mprotect", "mremap", "mremap"])
        if (kind == "mmap" and held == {None}) or (kind == "fixed" and rng.random() < 0.4):
            line = mmap(start, size, prot=prot, flags=ANON + "|MAP_FIXED" * (kind == "fixed"))
            pages.update(dict.fromkeys(span, prot))
        elif kind == "munmap" and rng.random() < 0.5:
            line = munmap(start, size)
            pages = {page: each for page, each in pages.items() if page not in span}
        elif kind == "mprotect" and None not in held:
            line = f"mprotect({at(start)}, {size * PAGE}, {prot}) = 0"
            pages.update(dict.fromkeys(span, prot))
        elif kind == "mremap" and len(held) == 1 and None not in held:
            flags = rng.choice(["0", "MREMAP_MAYMOVE", "MREMAP_MAYMOVE|MREMAP_FIXED"])
            to = start if flags == "0" else rng.randrange(120)
            new = range(to, to + rng.randint(1, 12))
            others = {page: each for page, each in pages.items() if page not in span}
            in_the_way = span if "FIXED" in flags else others if flags == "0" else pages
            if any(page in in_the_way for page in new):
                continue
            line = mremap(start, size, to, len(new), flags)
            pages = others | dict.fromkeys(new, held.pop())
        else:
            continue
        lines.append(f"{rng.randint(1, 4)} {line}")
    return lines, pages


@pytest.mark.parametrize("seed", range(12))
def test_random_logs_end_as_a_model_of_pages_does(replay, kernel, seed):
    lines, pages = random_log(random.Random(seed), 30 + 20 * seed)
    assert replay(*lines, touch=seed % 4 == 0)["split"] > 0
    found = Counter()
    for _, size, prot in kernel.vmas():
        found[prot] += size // PAGE
    assert found == Counter(pages.values())
