"""Seeded calls that crowd around a few places, so that they keep meeting each other."""

from kernel_view import ANONYMOUS, AREA, DONTNEED, FIXED, PAGE, POPULATE, RW, G, M

from pagewalk.wire.schema import CONSTANTS

# The edges of the superblock area, of superblocks and of a page table, and a place outside.
PLACES = [AREA, AREA + G, AREA + 2 * G, AREA + 2 * G + 2 * M, 0x40_0000]


def random_call(rng, places=PLACES, *, anywhere=True):
    def address():
        return rng.choice(places) + rng.randrange(-10, 10) * PAGE

    size = rng.randint(1, 9) * PAGE - rng.choice([0, 0, 0, 1, 2000])
    prot = rng.choice([RW, RW, RW, 0, 1, 2, 5, 7])
    flags = ANONYMOUS | rng.choice([0, 0, POPULATE])
    word = address() + rng.choice([0, 0, 8, PAGE - 8, PAGE - 3])
    calls = [
        ("mmap", address(), size, prot, flags | FIXED),
        ("mmap", address(), size, prot, flags | FIXED),
        ("mmap", address(), size, prot, flags | CONSTANTS["MAP_FIXED_NOREPLACE"]),
        ("munmap", address(), size),
        ("mprotect", address(), size, prot),
        ("madvise", address(), size, DONTNEED),
        ("mremap", address(), rng.randint(1, 4) * PAGE, size, rng.randrange(4), address()),
        ("store", word, rng.getrandbits(64)),
        ("store", word, rng.getrandbits(64)),
        ("load", word),
        ("load", word),
    ]
    if anywhere:
        calls += [
            ("mmap", 0, size, prot, flags),
            ("mmap", 0, rng.choice([size, 700 * M, 3 * G]), prot, ANONYMOUS),
            ("touch", address(), size),
        ]
    return rng.choice(calls)
