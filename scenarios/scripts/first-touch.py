"""When does a mapping get its memory?

Maps 8 MiB, touches it piece by piece, and asks the kernel how much physical memory has gone.
"""

import pagewalk
from pagewalk import M

with pagewalk.Machine(cores=2) as m:
    free_at_first = m.stat_free_phys_mem()
    a = m.map(8 * M, name="a")
    rows = []
    for touched in range(0, 8 * M + 1, M):
        if touched:
            m.touch(a, touched)
        rows.append(
            {"touched_bytes": touched, "used_bytes": free_at_first - m.stat_free_phys_mem()}
        )

table = pagewalk.Table(rows)
pagewalk.show(table)
table.plot("touched_bytes", "used_bytes", title="Physical memory behind a mapping of 8M")
