"""Do cores get in each other's way?

Every core maps a page at the same moment, again and again, with their steps interleaved. In the
design global they share one tree and its lock. With superblocks, each has a bucket of its own.
"""

import pagewalk

MMAP = "mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"
ROUNDS = 8


def contend(design, cores):
    with pagewalk.Machine(design=design, cores=cores) as m:
        m.batch((core, MMAP) for core in range(cores))  # A core's first call sets things up.
        before = m.measure()
        for _ in range(ROUNDS):
            m.together(*[MMAP] * cores)
        change = m.measure() - before
    return {
        "waits_per_call": change.lock_waits / change.calls,
        "nodes_per_call": change.nodes_visited / change.calls,
    }


table = pagewalk.sweep(contend, design=["global", "superblocks"], cores=[1, 2, 4, 8])
pagewalk.show(table)
table.plot(
    "cores",
    ["waits_per_call", "nodes_per_call"],
    color="design",
    log_x=True,
    title="What one mmap costs when all cores call at once",
)
