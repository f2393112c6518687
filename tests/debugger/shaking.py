"""Seeded calls that leave something in every structure of a kernel, and seeded damage."""

from itertools import islice

from kernel_view import ANONYMOUS, AREA, LINEAR, PAGE, POPULATE, RW, M
from random_calls import random_api_call, random_call

from pagewalk.debugger.layouts import kernel_layout
from pagewalk.walker import Kernel, UnreadableError, snapshot
from pagewalk.walker.invariants import violations
from pagewalk.walker.paging import managed_entries
from pagewalk.wire.schema import CONSTANTS, FUNCTIONS


class Shaker:
    """`call(function, args, core)` gives an outcome. `seen` has what the calls have returned."""

    def __init__(self, rng, call, cores):
        self.seen = {"address": [AREA], "node": [0], "lock_handle": [0], "frame": [LINEAR + 20 * M]}
        self._rng, self._call, self._cores = rng, call, cores
        huge = ANONYMOUS | POPULATE | CONSTANTS["MAP_HUGETLB"]
        self.run("mmap", 0, 2 * M, RW, huge)
        self.run("malloc", 100)
        self.run("frames_alloc", 1)
        self.run("reserve_range", 2 * PAGE)

    def run(self, function, *args, core=0):
        outcome = self._call(function, args, core)
        kind = "frame" if function == "frames_alloc" else FUNCTIONS[function].returns
        if outcome.value and kind in self.seen:
            self.seen[kind].append(outcome.value)
        return outcome

    def shake(self, rounds):
        """No lock stays held from one round to the next, so no core ever waits."""
        rng = self._rng
        for _ in range(rounds):
            for _ in range(6):
                self.run(*random_call(rng), core=rng.randrange(self._cores))
            core, locks = rng.randrange(self._cores), set()
            for _ in range(12):
                function, *args = random_api_call(rng, self.seen, locks)
                failed = self.run(function, *args, core=core).error
                if function in ("read_lock", "write_lock") and not failed:
                    locks.add(args[0])
                if function == "set_pte":
                    self.run("flush_tlb_all")
            for lock in locks:
                self.run("unlock", lock, core=core)


def kernel_of(guest):
    def read(address, size):
        data = guest.qemu.read_physical(address, size)
        if data is None:
            raise UnreadableError(address)
        return data

    return Kernel(kernel_layout(guest.build), read, guest.qemu.kernel_start)


def differences(guest):
    return list(guest.snapshot().changes_to(snapshot(kernel_of(guest)), with_observed=True))


def sentences(kernel):
    return [str(violation) for violation in islice(violations(kernel), 20)]


def agents_sentences(guest):
    guest.hazards.clear()  # they come from the trace, not from the structures
    return guest.check()


def targets(kernel, state):
    """Physical addresses of words that matter, in groups that are hit equally often."""

    def words(first, size):
        return range(first & -8, first + size, 8)

    def words_of(each):
        return words(each.physical, each.type.size)

    nodes = [key - LINEAR for key in state.column("node.kind")]
    records = [key - LINEAR for key in state.column("heap_page.start")]
    trees = {key // 2 for key in state.column("tree.root") if key < 256}
    buckets = [kernel.space["buckets"].elements()[number] for number in sorted(trees)]
    metadata = kernel.space["memory.metadata_"].range
    in_use = [at for at in words(metadata.start, metadata.size) if any(kernel.read(at, 8))]
    groups = [
        *[[word for node in nodes for word in words(node, 48)]] * 4,
        *[[entry.slot for entry in managed_entries(kernel)]] * 2,
        in_use,
        [*state.column("slab.nodes"), *state.column("free_block.size")],
        [word for record in records for word in words(record, 24)],
        [*words_of(kernel.space["heap.pools_"]), kernel.space["superblocks.owners_"].physical],
        [
            bucket[f"{tree}.tree_.{member}"].physical
            for bucket in buckets
            for tree in ("vmas", "free_ranges")
            for member in ("root_", "count_", "lock_.state_")
        ],
    ]
    return [group for group in groups if group]


def damaged(rng, word, others):
    flips = [word ^ 1 << rng.randrange(bits) for bits in (2, 16, 32, 64)]
    return rng.choice([0, *flips, word + PAGE, rng.choice(others), rng.getrandbits(64)]) % 2**64
