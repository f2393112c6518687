"""malloc and free, and an application that replaces mmap."""

import random

from kernel_view import LINEAR, PAGE, Console, assert_sound, free_bytes, probe_names


def pools(state):
    return [
        tuple(state.get(f"heap_pool.{field}", pool) for field in ("chunk_size", "chunks_used"))
        for pool in sorted(state.column("heap_pool.chunk_size"))
    ]


def test_the_smallest_of_13_pools_serves_each_size_below_a_page(console):
    guest = console.guest
    sizes = [size for size, _ in pools(guest.state)]
    assert len(sizes) == 13
    for wanted in (0, PAGE - 1, *sizes[:-1], *(size + 1 for size in sizes[:-1])):
        chunk = guest.call("malloc", wanted).value
        used = [size for size, count in pools(guest.state) if count]
        assert (used, chunk % 16) == ([min(size for size in sizes if size >= wanted)], 0)
        guest.call("free", chunk)
    assert assert_sound(guest).mapped_bytes() == 0


def test_from_a_page_upwards_a_block_is_a_mapping_with_no_header(console):
    before = free_bytes(console.guest)
    console.run("p = malloc(4K); q = malloc(12K + 1)")
    assert (console.p % PAGE, free_bytes(console.guest)) == (0, before)
    assert console.guest.state.mapped_bytes() == 5 * PAGE
    console.run("mprotect(q + 4K, 4K, PROT_READ); free(q)", core=1)
    assert console.guest.state.mapped_bytes() == PAGE
    assert console.attempt("malloc(-1)").error == console.attempt("malloc(100T)").error == "ENOMEM"


def test_a_double_or_inner_free_is_refused(console):
    console.run("keep = malloc(100); p = malloc(100); q = malloc(8K); free(NULL)")
    assert console.attempt("free(p + 16)").error == "EINVAL"
    console.run("free(p); free(q)")
    assert [console.attempt(f"free({name})").error for name in "pq"] == ["EINVAL"] * 2


def test_random_blocks_never_overlap_and_all_their_frames_come_back(console):
    guest, rng, blocks = console.guest, random.Random(1), {}
    for _ in range(700):
        if blocks and rng.random() < 0.35:
            start = rng.choice(list(blocks))
            assert guest.call("load", start).value == start
            assert guest.call("free", start, core=rng.randrange(4)).error is None
            del blocks[start]
            continue
        size = rng.choice([8, 16, 40, 800, 1300, 4000, rng.randrange(8, 9000)])
        start = guest.call("malloc", size, core=rng.randrange(4)).value
        assert all(start + size <= other or other + n <= start for other, n in blocks.items())
        guest.call("store", start, start)
        blocks[start] = size
    assert_sound(guest)
    for start in blocks:
        guest.call("free", start)
    end = assert_sound(guest)
    assert (end.column("heap_page.start"), end.mapped_bytes(), guest.first_damage) == ({}, 0, None)


def test_a_full_machine_gives_enomem_and_recovers(console):
    console.run("a = mmap(NULL, 64M, RW, ANONYMOUS)")
    assert console.attempt("touch(a, 64M)").error == "ENOMEM"
    assert (
        console.attempt("malloc(16)").error == console.attempt("frames_alloc(0)").error == "ENOMEM"
    )
    assert console.run("munmap(a, 64M); malloc(16)") > LINEAR


def test_an_application_replaces_mmap_and_wraps_munmap(boot, console):
    lines = "a = mmap(NULL, 8K, RW, ANONYMOUS); b = mmap(NULL, 8K, RW, ANONYMOUS)"
    guarded = Console(boot(app="guard-pages", design=console.guest.config.design))
    for each, error in ((console, None), (guarded, "SIGSEGV")):
        each.run(lines)
        assert each.attempt(f"store({min(each.a, each.b)} + 8K, 1)").error == error

    guarded.run("store(a + 8K - 8, 1); munmap(a, 8K); munmap(b + 4K, 4K); munmap(b, 4K)")
    assert 3 not in guarded.guest.state.column("node.kind").values(), "no guard is left taken"
    assert guarded.attempt("mmap(NULL, 0, RW, ANONYMOUS)").error == "EINVAL"
    steps = guarded.guest.steps
    in_app = {
        name for name, step in zip(probe_names(steps), steps, strict=True) if "apps/" in step.file
    }
    assert in_app == {"guard_mmap", "guard_leave", "guard_pass_on", "guard_remove"}
