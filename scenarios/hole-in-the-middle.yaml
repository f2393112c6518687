# yaml-language-server: $schema=scenario.schema.json
version: 1
title: A hole in the middle
description: One mapping becomes two when its middle page is unmapped, and the hole is used again.
machine: {cores: 2}
view: {name: kernel, detail: phase}
steps:
  - do: a = mmap(NULL, 12K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Core 0 claims a superblock and cuts three pages from its upper end.
  - core: 1
    do: store(a + 4K, 7)
    say: Core 1 touches the middle page. The superblock's owner leads its fault to core 0's bucket.
  - do: munmap(a + 4K, 4K)
    expect: 0
    say: The VMA splits. Core 1 may have cached the translation, so it must flush before the frame is freed.
  - core: 1
    do: load(a + 4K)
    expect: SIGSEGV
    say: No VMA covers the hole, so the kernel refuses this fault.
  - do: b = mmap(a + 4K, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED_NOREPLACE)
    expect: a + 4K
    say: Fill the hole. VMAs are never merged, so there are now three.
  - core: 1
    do: load(b)
    expect: 0
    say: The address is the same, but the frame is freshly zeroed. The 7 is gone.
