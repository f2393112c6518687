"""Does best fit fragment less under the JVM's mappings?

Replays a real JVM's 1,746 memory calls under three fits and three superblock sizes. A hole is a
free range in a core's bucket, and each range that a fit tries costs time.
"""

import pagewalk


def replay(superblock_size, fit):
    with pagewalk.Machine(cores=4, fit=fit, superblock_size=superblock_size) as m:
        m.replay("java.strace")
        return m.measure()


table = pagewalk.sweep(replay, superblock_size=["2M", "64M", "1G"], fit=["first", "best", "next"])
table.plot(
    "superblock_size",
    ["holes", "hole_bytes", "ranges_tried"],
    color="fit",
    title="The JVM's address space when it exits",
)
columns = "superblocks", "holes", "hole_bytes", "largest_gap", "ranges_tried"
pagewalk.show(table.select("superblock_size", "fit", *columns))

holes = table.pivot("superblock_size", "fit", "holes")
for other in ("first", "next"):
    fewer = sum(row["best"] < row[other] for row in holes)
    more = sum(row["best"] > row[other] for row in holes)
    print(f"Best fit has fewer holes than {other} fit at {fewer} of the sizes, more at {more}.")
