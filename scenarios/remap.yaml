# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Growing and moving with mremap
description: A mapping grows where it is if there is room. Otherwise its page-table entries move, and no byte is copied.
machine: {cores: 2}
view: {name: kernel, detail: phase}
steps:
  - do: above = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Two mappings, one directly above the other.
  - do: a = mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: store(a, 7)
  - do: frame = virt_to_phys(a)
    say: Remember which frame holds the 7.
  - do: mremap(a, 16K, 8K, 0)
    expect: a
    say: Shrinking frees the upper two pages.
  - do: mremap(a, 8K, 16K, 0)
    expect: a
    say: They are still free, so the mapping can grow back in place.
  - do: mremap(a, 16K, 32K, 0)
    expect: ENOMEM
    say: Now the neighbour is in the way.
  - do: b = mremap(a, 16K, 32K, MREMAP_MAYMOVE)
    say: With MREMAP_MAYMOVE the kernel takes a new range and moves the entries there.
  - do: virt_to_phys(b)
    expect: frame
    say: A new address leads to the same frame.
  - core: 1
    do: load(b)
    expect: 7
  - do: load(a)
    expect: SIGSEGV
