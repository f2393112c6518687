"""Which frame allocator keeps huge frames free?

Small blocks come and go, and a few stay. One that stays is enough to spoil 2 MiB for a huge page.
The design superblocks has LLFree, and the design global a list of free blocks with pools.
"""

import pagewalk
from pagewalk import M

SIZES = pagewalk.uniform("4K", "16K")
LIFETIMES = pagewalk.choice({150: 97, 1_000_000: 3})


def churn(design):
    with pagewalk.Machine(design=design, cores=4, memory="32M") as m:
        for rounds in range(1, 9):
            now = m.churn(500, sizes=SIZES, lifetimes=LIFETIMES, touch=1)
            yield {
                "allocations": 500 * rounds,
                "free_bytes": now.free_bytes,
                "free_huge_frames": now.free_huge_frames,
                "percent_in_huge_frames": 100 * now.free_huge_frames * 2 * M / now.free_bytes,
            }


table = pagewalk.sweep(churn, design=["global", "superblocks"])
table.plot("allocations", ["free_huge_frames", "percent_in_huge_frames"], color="design")
pagewalk.show(table.filter(allocations=4000), title="At the end")
