"""How does each fit age?

A long-running program maps and unmaps blocks of 4K to 4M, of which a few live very long. The loop
runs inside the guest, and the script measures between its rounds.
"""

import pagewalk

ROUNDS, ALLOCATIONS = 10, 500
SIZES = pagewalk.log_uniform("4K", "4M")
LIFETIMES = pagewalk.pareto(20, alpha=0.8, high=100_000)


def age(fit):
    with pagewalk.Machine(cores=1, fit=fit, superblock_size="16M") as m:
        before = m.measure()
        for rounds in range(1, ROUNDS + 1):
            now = m.churn(ALLOCATIONS, sizes=SIZES, lifetimes=LIFETIMES)
            yield {
                "allocations": rounds * ALLOCATIONS,
                "holes": now.holes,
                "hole_bytes": now.hole_bytes,
                "tries_per_mmap": (now - before).ranges_tried / ALLOCATIONS,
                "mapped_bytes": now.mapped_bytes,
            }
            before = now


table = pagewalk.sweep(age, fit=["first", "best", "next"])
pagewalk.show(table.filter(allocations=ROUNDS * ALLOCATIONS), title="After the last round")
table.plot(
    "allocations",
    ["holes", "hole_bytes", "tries_per_mmap"],
    color="fit",
    title="Fragmentation, and the price of a search",
)
