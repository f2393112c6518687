# yaml-language-server: $schema=scenario.schema.json
version: 1
title: A lost compare-and-swap
description: >-
  Superblocks are claimed without a lock. A core that loses one of its run to another core gives
  back what it had reserved, and tries again.
machine: {cores: 2}
view: {name: kernel, detail: step, layers: [superblocks, bucket]}
steps:
  - say: >-
      Core 0 needs three superblocks in a row, and has reserved two with 254. Core 1 takes the
      third. Core 0's swap there fails, so it rolls the two back to 255 and searches again.
    together:
      - {core: 0, do: "a = mmap(NULL, 2G + 512M, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)"}
      - {core: 1, do: "b = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)"}
    schedule:
      - {core: 0, until: superblock_reserve, occurrence: 3}
      - {core: 1}
      - {core: 0}
  - do: owner(b)
    expect: 1
  - do: owner(b - 1G)
    expect: 255
    say: What core 0 gave back is free again. It is too short for core 0, but may serve another call.
  - do: owner(a)
    expect: 0
