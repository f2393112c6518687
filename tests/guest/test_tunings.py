"""What each tuning promises, on the real kernel."""

import random

from kernel_view import AREA, PAGE, Console, G, M, assert_sound, mmap, probe_names

from pagewalk.wire.schema import STOPS


def change_in(measure, guest, action):
    before = guest.measure()[measure]
    action()
    return guest.measure()[measure] - before


def test_a_shootdown_interrupts_just_the_cores_that_have_walked_there(boot):
    def ipis(console, readers):
        console.run("a = mmap(NULL, 4K, RW, ANONYMOUS); store(a, 7)", core=1)
        for core in readers:
            assert console.run("load(a)", core=core) == 7
        sent = change_in("ipis", console.guest, lambda: console.run("munmap(a, 4K)", core=1))
        assert [console.attempt("load(a)", core).error for core in readers] == ["SIGSEGV"] * len(
            readers
        )
        return sent

    narrow = Console(boot(cores=8, tunings=["narrow-shootdowns"]))
    assert [ipis(narrow, readers) for readers in ([], [5], [5, 7])] == [0, 1, 2]
    assert ipis(Console(boot(cores=8)), []) == 7


def test_two_shootdowns_share_an_interrupt_and_both_wait_for_it(boot):
    guest = boot(cores=3, design="tuned")
    pages = [mmap(guest, PAGE, core=core).value for core in range(2)]
    for core, page in enumerate(pages):
        guest.call("store", page, 1, core=2)
        guest.start(core, "munmap", [page, PAGE])
    for core in range(2):
        progress = guest.advance(frozenset({"tlb_answer"}), [core])
        assert not progress.finished
    assert len(guest.advance().finished) == 2
    assert probe_names(guest.steps).count("tlb_answer") == guest.measure()["ipis"] == 1
    assert [guest.call("load", page, core=2).error for page in pages] == ["SIGSEGV"] * 2
    assert_sound(guest)


def test_a_fault_passes_a_call_that_holds_the_buckets_lock(boot):
    def passes(**keys):
        guest = boot(cores=2, **keys)
        page, other = (mmap(guest, PAGE).value for _ in range(2))
        guest.start(0, "munmap", [other, PAGE])
        guest.advance(frozenset({"entries_clear"}), [0])
        has_passed = 1 in guest.run(1, "store", [page, 1]).finished
        guest.advance()
        assert_sound(guest)
        return has_passed

    assert passes(tunings=["lockless-faults"])
    assert not passes()


def test_a_munmap_waits_for_a_fault_on_its_own_page(boot):
    guest = boot(cores=2, tunings=["lockless-faults"])
    page = mmap(guest, PAGE).value
    guest.start(1, "store", [page, 1])
    guest.advance(frozenset({"entry_install"}), [1])
    wait = guest.run(0, "munmap", [page, PAGE]).held[0].waits_for
    assert (wait.kind, wait.cores) == ("fault", (1,))
    while guest.advance(STOPS["phase"]).held:
        pass
    assert guest.call("load", page, core=1).error == "SIGSEGV"
    assert_sound(guest)


def test_the_gap_tree_places_as_first_fit_does_and_looks_at_few_ranges(boot):
    guests = [boot(cores=1, superblock_size="2M", tunings=each) for each in ([], ["gap-tree"])]
    rng, mappings = random.Random(1), []
    for _ in range(500):
        if mappings and rng.random() < 0.45:
            doomed = mappings.pop(rng.randrange(len(mappings)))
            assert [guest.call("munmap", *doomed).error for guest in guests] == [None, None]
        else:
            size = PAGE * rng.choice([1, 2, 3, 8, 100])
            plain, by_gaps = (mmap(guest, size).value for guest in guests)
            assert plain == by_gaps
            mappings.append((plain, size))
    assert_sound(guests[1])

    tried = []
    for guest in guests:
        region = mmap(guest, 4 * M).value
        for hole in range(256):
            guest.call("munmap", region + 2 * hole * PAGE, PAGE)
        mmap(guest, 2 * M + PAGE)
        tried.append(change_in("ranges_tried", guest, lambda guest=guest: mmap(guest, M + M // 2)))
    assert tried[0] > 256
    assert tried[1] <= 18


def test_an_emptied_superblock_goes_to_the_next_core_that_needs_one(boot):
    console = Console(boot(cores=2, tunings=["release-superblocks"]))
    console.run("a = mmap(NULL, 3G, RW, ANONYMOUS); store(a + 1G, 1); munmap(a + 1G - 4K, 1G + 8K)")
    assert [console.run(f"owner({AREA + n * G})") for n in range(3)] == [0, 255, 0]
    assert console.run("b = mmap(NULL, 4K, RW, ANONYMOUS); owner(AREA + 1G)", core=1) == 1
    console.run("munmap(a, 3G)")
    assert console.guest.measure()["superblocks"] == 0


def test_the_baseline_ignores_tunings(boot):
    assert boot(design="global", tunings=["gap-tree"]).state.get("geometry.tunings") == 0
    assert boot(design="tuned").state.get("geometry.tunings") == 0b1111
