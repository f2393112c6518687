"""When does a mapping get its memory?

Maps 8 MiB, touches it piece by piece, and asks the kernel how much physical memory has gone.
"""

import pagewalk
from pagewalk import M

rows = []
with pagewalk.Machine(cores=2) as m:
    before = m.measure()
    a = m.map(8 * M, name="a")
    for touched in range(0, 9 * M, M):
        if touched:
            m.touch(a, touched)
        change = m.measure() - before
        rows.append(
            {"touched_bytes": touched, "used_bytes": -change.free_bytes, "faults": change.faults}
        )

table = pagewalk.Table(rows)
pagewalk.show(table)
table.plot("touched_bytes", "used_bytes", title="Physical memory behind a mapping of 8M")
