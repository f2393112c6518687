"""Which frame allocator keeps huge frames free?

A burst of blocks comes and goes, and one in fifty stays. Each that stays spoils 2 MiB for a huge
page. The design superblocks has LLFree, and the design global a list of free blocks with pools.
"""

import pagewalk

SIZES = pagewalk.log_uniform("4K", "256K")
LIFETIMES = pagewalk.choice({40: 49, 1_000_000: 1})


def burst(design, seed):
    with pagewalk.Machine(design=design, cores=4, memory="32M") as m:
        m.churn(600, sizes=SIZES, lifetimes=LIFETIMES, touch=1, seed=seed)
        return m.churn(200, sizes="4K", lifetimes=0)  # Meanwhile the short-lived blocks die.


table = pagewalk.sweep(burst, design=["global", "superblocks"], seed=[1, 2, 3])
pagewalk.show(table.select("design", "seed", "free_bytes", "free_huge_frames"))
table.plot(
    "seed",
    ["free_bytes", "free_huge_frames"],
    color="design",
    kind="bar",
    title="What is free after the burst",
)

frames = table.pivot("seed", "design", "free_huge_frames")
gains = [row["superblocks"] - row["global"] for row in frames]
print(f"Free huge frames with LLFree, less those with the list, for each seed: {gains}.")
