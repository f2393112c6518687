title: An application that serves its own faults
description: >
  lazy-squares.c is linked into the kernel. It reserves a table of a billion squares, and computes
  each page when that is first read.
machine: {cores: 2, app: lazy-squares.c}
view: {name: kernel, detail: phase}
steps:
  - do: t = make_table(1G)
    say: The table takes 8 GiB of addresses, and no frame.
  - do: square(t, 12345)
    expect: 12345 * 12345
    say: The read faults, and the application's handler fills a frame and writes the entry itself.
  - {do: "square(t, 12346)", expect: 12346 * 12346, say: "This one lies in the same page, so nothing faults."}
  - {core: 1, do: "load(t + 8 * 1000000)", expect: 1000000 * 1000000, say: The handler serves every core's faults.}
  - {do: "store(t, 1)", expect: SIGSEGV, say: The handler refuses writes.}
  - {do: filled(), expect: 2}
