# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Unmapping on another core
description: Any core may unmap any range, but the addresses always return to the bucket that they came from.
machine: {cores: 4}
view: {name: kernel, detail: phase}
steps:
  - do: a = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Core 0 makes three mappings, each just below the last.
  - do: b = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    expect: a - 8K
  - do: c = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    expect: b - 8K
  - core: 2
    do: store(b, 42)
    say: Cores 2 and 3 use the middle one, so each may now have its translation cached.
  - core: 3
    do: load(b)
    expect: 42
  - core: 1
    do: munmap(a, 8K)
    say: Core 1 works in core 0's bucket. These pages were never touched, so no core has to flush.
  - core: 1
    do: munmap(c, 8K)
    say: This range merges with the large free range below it.
  - core: 1
    do: munmap(b, 8K)
    say: This one needs a shootdown. Then it joins both neighbours, and the superblock is one free range.
  - core: 3
    do: load(b)
    expect: SIGSEGV
    say: Without the shootdown, core 3 could still have read the 42.
