"""Does best fit fragment less under the JVM's mappings?

Replays a real JVM's 1,746 memory calls under three fits and three superblock sizes. A hole is a
free range in a core's bucket, the unused rest of a superblock included. Each range that a fit tries
costs time.
"""

import pagewalk

SIZES = ["2M", "64M", "1G"]


def replay(superblock_size, fit):
    with pagewalk.Machine(cores=4, fit=fit, superblock_size=superblock_size) as m:
        m.replay("java.strace")
        return m.measure()


table = pagewalk.sweep(replay, superblock_size=SIZES, fit=["first", "best", "next"])
columns = "superblocks", "holes", "hole_bytes", "largest_gap", "ranges_tried"
pagewalk.show(table.select("superblock_size", "fit", *columns))
table.plot(
    "superblock_size",
    ["holes", "hole_bytes", "ranges_tried"],
    color="fit",
    title="The JVM's address space when it exits",
)

for size in SIZES:
    first, best = (table.filter(superblock_size=size, fit=fit)[0] for fit in ("first", "best"))
    print(
        f"At {size}, best fit leaves {best['holes']} holes where first fit leaves {first['holes']},"
        f" claims {best['claimed_bytes'] / first['claimed_bytes']:.0%} of its addresses,"
        f" and tries {best['ranges_tried'] / first['ranges_tried']:.1f} times as many ranges."
    )
