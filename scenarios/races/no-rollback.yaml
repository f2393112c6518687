# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: "Bug: a reservation is left behind"
description: >-
  A core that needs several superblocks in a row marks each with 254, which means "undecided, wait
  for me". In this kernel a core that loses part of the run forgets to give back the rest.
machine: {cores: 2, bugs: [no-rollback]}
view: {name: kernel, detail: step, layers: [superblocks, bucket]}
steps:
  - say: >-
      Core 0 needs two superblocks, and has reserved the first when core 1 takes the second. Core 0
      loses that compare-and-swap and searches again. Watch the byte of superblock 0.
    together:
      - {core: 0, do: "a = mmap(NULL, 1G + 512M, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
      - {core: 1, do: "b = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
    schedule:
      - {core: 0, until: superblock_reserve, occurrence: 2}
      - {core: 1}
      - {core: 0}
  - core: 1
    do: c = mmap(0x2000_0000_0000, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
    say: >-
      Both calls succeeded, so nothing seems wrong. But this address lies in superblock 0, and a
      call that meets a 254 waits for the decision. If nobody is deciding, it waits for ever.
