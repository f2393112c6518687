"""How do real programs use their address space?

Replays the strace logs of CPython, DuckDB and the JVM, and measures after every 25 calls. Give
`replay` the text of a log of your own to add it.
"""

import pagewalk


def follow(program):
    with pagewalk.Machine(cores=4) as m:
        samples = m.replay(f"{program}.strace", every=25).samples
    return samples.select("logged_calls", "mapped_bytes", "vmas", "holes")


table = pagewalk.sweep(follow, program=["python", "duckdb", "java"])
highest = table.group("program", mapped_bytes=max, vmas=max, holes=max)
pagewalk.show(highest, title="The highest samples")
table.plot("logged_calls", ["mapped_bytes", "vmas", "holes"], color="program")
