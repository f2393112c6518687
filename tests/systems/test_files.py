"""Files and their mappings, on a real virtio disk."""

import os
import random
import resource
import signal
import sys

import linux
import pytest
from kernel_view import PAGE, assert_sound
from systems import cost_of, files_on, reason, word_in

from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.language import parse_line
from pagewalk.wire.schema import CONSTANTS

BELADY = [1, 2, 3, 4, 1, 2, 5, 1, 2, 3, 4, 5]
MAP = 'fd = open("data", 64K); a = mmap(NULL, 64K, RW, MAP_SHARED, fd, 0)'


def faults_of(console, pages):
    return sum(cost_of(console, f"load(a + {page} * 4K)").faults for page in pages)


def clock_misses(pages, frames):
    ring, used, hand, misses = [], {}, 0, 0
    for page in pages:
        if page not in ring:
            misses += 1
            if len(ring) < frames:
                ring.append(page)
            else:
                while used[ring[hand]]:
                    used[ring[hand]], hand = False, (hand + 1) % frames
                ring[hand], hand = page, (hand + 1) % frames
        used[page] = True
    return misses


@pytest.mark.parametrize(("frames", "faults"), [(3, 9), (4, 10)])
def test_fifo_shows_beladys_anomaly(start, frames, faults):
    console = start(disk="1M", resident_limit=frames, eviction="fifo")
    console.run(MAP)
    assert faults_of(console, BELADY) == faults == console.guest.state.get("disk.reads")


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 9))]
)
def test_the_clock_follows_the_mmus_accessed_bits(start, seed):
    rng = random.Random(seed)
    frames, pages = 3 + seed % 4, [min(rng.randrange(9), rng.randrange(9)) for _ in range(60)]
    console = start(disk="1M", resident_limit=frames)
    console.run(MAP)
    assert faults_of(console, pages) == clock_misses(pages, frames)


def test_a_store_reaches_the_disk_by_msync_or_eviction_and_outlives_the_guest(start):
    console = start(disk="1M", resident_limit=3, eviction="fifo")
    guest = console.guest
    console.run(f"{MAP}; store(a, 11); store(a + 4K, 12); load(a + 8K)")
    assert console.run("disk_load(fd, 0)") == 0
    writes = guest.state.get("disk.writes")
    console.run("msync(a + 4K, 60K, MS_SYNC)")
    assert guest.state.get("disk.writes") == writes + 1
    console.run("store(a + 4K, 13); load(a + 12K); store(a + 12K, 14)")
    os.kill(guest.pid, signal.SIGKILL)
    guest.close()
    data = files_on(guest.qemu.disk)["data"]
    assert [word_in(data, page * PAGE) for page in range(4)] == [11, 12, 0, 0]


def test_a_failing_disk_gives_errors_and_loses_no_dirty_page(start):
    console = start(disk="1M", resident_limit=3)
    console.run(f"{MAP}; store(a, 1); store(a + 4K, 2); load(a + 8K); disk_fail(FAIL_WRITES)")
    assert console.attempt("msync(a, 64K)").error == "EIO"
    console.run("store(a + 12K, 4)")  # in place of the one clean page
    assert console.attempt("load(a + 16K)").error == "SIGBUS"
    assert [console.run(f"load(a + {n}K)") for n in (0, 4, 12)] == [1, 2, 4]
    console.run("disk_fail(FAIL_READS)")
    assert console.attempt("load(a + 16K)").error == "SIGBUS"
    console.run("disk_fail(FAIL_NOTHING); munmap(a, 64K); fsync(fd)")
    data = files_on(console.guest.qemu.disk)["data"]
    assert [word_in(data, page * PAGE) for page in range(4)] == [1, 2, 0, 4]


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_host_that_refuses_the_write_is_a_failing_disk(start):
    console = start(disk="1M")
    console.run(f"{MAP}; store(a + 32K, 7)")
    _, most = resource.prlimit(console.guest.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(console.guest.pid, resource.RLIMIT_FSIZE, (PAGE, most))
    assert console.attempt("msync(a, 64K)").error == "EIO"
    resource.prlimit(console.guest.pid, resource.RLIMIT_FSIZE, (most, most))
    console.run("msync(a, 64K)")
    assert word_in(files_on(console.guest.qemu.disk)["data"], 8 * PAGE) == 7


def test_what_cannot_be_done_is_refused_with_its_cause(start):
    console = start(disk="128K")
    console.run(f'{MAP}; b = mmap(NULL, 8K, RW, MAP_PRIVATE, fd, 60K); other = open("A.b-c_9", 1)')
    assert console.run("open( 'DATA' )") == console.fd
    assert set(files_on(console.guest.qemu.disk)) == {"data", "a.b-c_9"}
    for line, error, cause in [
        ('open("large", 64K)', "ENOSPC", "only 57344 bytes left"),
        ('open("none")', "ENOENT", "Give a size"),
        ('open("data", 68K)', "EINVAL", "cannot grow"),
        ("open(0, 4K)", "EINVAL", "no name"),
        ("mmap(NULL, 4K, RW, MAP_SHARED, 9, 0)", "EBADF", "descriptor 9"),
        ("load(b + 4K)", "SIGBUS", "past the end"),
        ("mremap(a, 4K, 8K, MREMAP_MAYMOVE)", "EINVAL", "file mapping"),
        ("vmcache_create(fd, 8)", "EACCES", "in use"),
        ("disk_load(fd, 64K)", "EINVAL", "past the end"),
    ]:
        assert console.attempt(line).error == error, line
        assert cause in reason(console)
    assert start().attempt('open("data", 4K)').error == "ENODEV"


@pytest.mark.parametrize("name", ['""', '"thirteen-long"', '"a b"', '"/tmp/x"', '"\u00e4"'])
def test_a_name_that_cannot_be_stored_is_bad_input(name):
    with pytest.raises(InputError, match="1 to 12 letters"):
        parse_line(f"open({name}, 4K)", {})


@pytest.mark.parametrize(("given", "frames"), [(3, 3), ("3", 3), ("12K", 3), ("1 MiB", 256)])
def test_the_limit_counts_frames_or_their_bytes(given, frames):
    assert MachineConfig(resident_limit=given).resident_limit == frames


def random_file_call(rng, window, fd):
    start, size = window + rng.randrange(16) * PAGE, rng.randint(1, 4) * PAGE
    word, prot = start + 8 * rng.randrange(2), rng.choice([0, 1, 3, 3, 3])
    kind = rng.choice(["MAP_SHARED", "MAP_SHARED", "MAP_PRIVATE"])
    flags = CONSTANTS[kind] | CONSTANTS["MAP_FIXED"]
    anonymous = CONSTANTS["MAP_PRIVATE"] | CONSTANTS["MAP_FIXED"] | CONSTANTS["MAP_ANONYMOUS"]
    return rng.choices(
        [
            ("load", word),
            ("store", word, rng.getrandbits(64)),
            ("mmap", start, size, prot, flags, fd, rng.randrange(8) * PAGE),
            ("mmap", start, size, prot, anonymous),
            ("munmap", start, size),
            ("mprotect", start, size, prot),
            ("madvise", start, size, CONSTANTS["MADV_DONTNEED"]),
            ("msync", start, size, rng.choice([4, 4, 4, 1, 5, 8])),
        ],
        [20, 20, 8, 1, 1, 3, 3, 2],
    )[0]


@pytest.mark.skipif(sys.platform != "linux", reason="Linux is the oracle")
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 24))]
)
def test_random_calls_on_a_file_equal_linux(start, tmp_path, seed):
    design = ("superblocks", "global", "tuned")[seed % 3]
    policy = ("clock", "fifo")[seed % 2]
    console = start(disk="1M", resident_limit=3 + seed % 4, eviction=policy, design=design)
    guest, fd = console.guest, console.run('open("data", 40K)')
    window, path = 0x3000_0000_0000, tmp_path / "data"
    path.write_bytes(bytes(10 * PAGE))
    assert not linux.mappings(window, window + 20 * PAGE)
    ours, theirs = random.Random(seed), random.Random(seed)
    with path.open("r+b") as file:
        try:
            for number in range(300):
                call = random_file_call(ours, window, fd)
                outcome = guest.call(*call, core=number % 2)
                expected = linux.call(*random_file_call(theirs, window, file.fileno()))
                # The oracle's accesses cannot tell the two signals apart.
                if outcome.error == "SIGBUS":
                    outcome = outcome._replace(error="SIGSEGV")
                assert outcome == expected, (number, call)
                assert_sound(guest)
        finally:
            linux.call("munmap", window, 20 * PAGE)
    guest.call("fsync", fd)
    assert files_on(guest.qemu.disk)["data"] == path.read_bytes()
