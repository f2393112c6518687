"""When do huge pages pay?

Writes to 32 MiB at ever wider strides, with pages of 4 KiB and of 2 MiB. Huge pages save page
tables, and faults while writes share them, but each costs 2 MiB however little of it is used.
"""

import pagewalk
from pagewalk import K, M

SIZE = 32 * M
ADVICE = {"4K": pagewalk.MADV_NOHUGEPAGE, "2M": pagewalk.MADV_HUGEPAGE}


def write(pages, stride):
    a = m.map(SIZE, name="a")
    m.madvise(a, SIZE, ADVICE[pages])
    before = m.measure()
    m.batch(f"store(a + {offset}, 1)" for offset in range(0, SIZE, stride))
    change = m.measure() - before
    m.munmap(a, SIZE)
    return {
        "faults": change.faults,
        "used_bytes": -change.free_bytes,
        "page_table_bytes": change.page_table_bytes,
    }


with pagewalk.Machine(cores=1) as m:
    m.map("2M", populate=True)  # The upper page tables then exist for every run alike.
    table = pagewalk.sweep(write, pages=ADVICE, stride=[64 * K, 256 * K, M, 4 * M, 16 * M])

table.units["stride"] = "bytes"
pagewalk.show(table)
table.plot(
    "stride",
    ["faults", "used_bytes"],
    color="pages",
    log_x=True,
    log_y=True,
    title="Writing to 32M at a stride",
)
