# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Two cores at once
description: Calls overlap. The seed decides which core takes each step, so every run gives the same order.
machine: {cores: 2, seed: 0}
view: {name: kernel, detail: step}
steps:
  - say: Both cores want the first free superblock, and only one can have it.
    together:
      - core: 0
        do: a = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      - core: 1
        do: b = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - say: Both fault on the same page. It must end up with one frame that holds both values.
    together:
      - {core: 0, do: "store(a, 1)"}
      - {core: 1, do: "store(a + 8, 2)"}
  - {core: 1, do: "load(a)", expect: 1}
  - {core: 0, do: "load(a + 8)", expect: 2}
