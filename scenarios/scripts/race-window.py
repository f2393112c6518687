"""How wide is the window of a race?

Two cores each map their first page. Core 0 is stopped after each of its first steps in turn, and
on a branch core 1 then overtakes it. With the planted bug, a check and a store claim a superblock.
"""

import pagewalk

MMAP = "mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"
STEPS = 10
KERNELS = {"compare-and-swap": [], "check, then store": ["superblock-store"]}


def overtake(kernel):
    with pagewalk.Machine(cores=2, memory="32M", bugs=KERNELS[kernel]) as m:
        m.start(f"a = {MMAP}", core=0)
        for steps in range(1, STEPS + 1):
            m.step("step")
            with m.branch() as other:
                other.submit(f"b = {MMAP}", core=1)  # It may have to wait for core 0.
                other.finish()
                yield {
                    "steps": steps,
                    "stopped_before": m.held[0].probe,
                    "same_address": other.names["a"] == other.names["b"],
                    "broken_invariants": len(other.check()),
                }


table = pagewalk.sweep(overtake, kernel=KERNELS)
pagewalk.show(table.filter(lambda row: row["broken_invariants"]), title="Where it goes wrong")
table.plot("steps", "broken_invariants", color="kernel", title="Core 1 overtakes core 0")
