# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: "Bug: the VMA tree has no lock"
description: >-
  An insertion first walks down the tree to find its place, and then links the node there. In this
  kernel the mapping calls do so without the tree's lock, so the place can be gone in between.
machine: {cores: 2, bugs: [unlocked-vma-tree]}
view: {name: kernel, detail: step, layers: [bucket]}
steps:
  - do: a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: One mapping, so that the tree has a root.
  - say: >-
      Both new VMAs belong in core 0's bucket, to the left of the root. Core 0 has found that link
      empty when core 1 fills it. With the lock, core 1 would wait instead.
    together:
      - {core: 0, do: "b = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
      - {core: 1, do: "c = mmap(a - 1M, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)"}
    schedule:
      - {core: 0, until: tree_link}
      - {core: 1}
      - {core: 0}
  - core: 1
    do: store(c, 7)
    say: >-
      Core 1's mmap succeeded. But if core 0 has written over the link to its VMA, the fault finds
      no mapping here.
