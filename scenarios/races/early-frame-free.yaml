# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: "Bug: the frame is freed too early"
description: >-
  Unmapping has an order: clear the entry, shoot down the TLBs, and only then free the frame. This
  kernel swaps the last two, so for a moment a frame is free while a TLB still leads to it.
machine: {cores: 2, bugs: [early-frame-free]}
view: {name: kernel, detail: phase, layers: [walk, frames]}
steps:
  - core: 1
    do: a = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - core: 1
    do: touch(a, 8K)
    say: Core 1 uses both pages, so its TLB has their translations.
  - say: >-
      Core 0 gives back the first page's frame, and is stopped just before it interrupts core 1. With
      the bug the frame is free by then, and core 1 is given it at once. Core 1's store to the old
      page still goes through its TLB, into what is now another's memory.
    together:
      - {core: 0, do: "madvise(a, 4K, MADV_DONTNEED)"}
      - {core: 1, do: "f = frames_alloc(0)"}
      - {core: 1, do: "store(a, 666)"}
    schedule:
      - {core: 0, until: shootdown_send}
      - {core: 1}
      - {core: 1}
      - {core: 0}
  - do: load(f)
    expect: 0
    say: Nobody has written to f, so it must still hold the zeros that it came with.
