"""Does the VMA tree stay shallow?

Each new mapping lies just below the last, which would turn a plain search tree into a list. A
red-black tree rotates instead, and should never be higher than 2 log2(n + 1).
"""

import math

import pagewalk

rows = []
with pagewalk.Machine(cores=1) as m:
    for vmas in [2**power for power in range(2, 13)]:
        before = m.measure()
        added = vmas - before.vmas
        change = m.churn(added, sizes="4K", lifetimes=10**6) - before
        tree = m.state().tree(bucket=0)
        rows.append(
            {
                "vmas": tree.count,
                "height": tree.height,
                "limit": math.floor(2 * math.log2(tree.count + 1)),
                "nodes_per_mmap": change.nodes_visited / added,
                "rotations_per_mmap": change.rotations / added,
            }
        )

table = pagewalk.Table(rows)
pagewalk.show(table)
table.plot("vmas", ["height", "rotations_per_mmap"], log_x=True, title="A growing VMA tree")
