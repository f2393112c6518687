# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: "Bug: check, then store"
description: >-
  This kernel claims a superblock by checking that its byte is 255 and then storing its own number.
  Another core can move between the two. A compare-and-swap does both at once, and leaves no gap.
machine: {cores: 2, bugs: [superblock-store]}
view: {name: kernel, detail: step, layers: [superblocks, bucket]}
steps:
  - say: >-
      Core 0 sees that superblock 0 is free, and is stopped just before it stores. Core 1 sees the
      same, and takes it. Then core 0 stores on the strength of a check that is no longer true.
    together:
      - {core: 0, do: "a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
      - {core: 1, do: "b = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
    schedule:
      - {core: 0, until: superblock_store}
      - {core: 1}
      - {core: 0}
  - core: 0
    do: store(a, 1)
    say: Each core believes that it has a page to itself. Compare the addresses a and b.
  - core: 1
    do: store(b, 2)
  - core: 0
    do: load(a)
    expect: 1
    say: If both were given the same address, core 0 now finds core 1's value in its page.
