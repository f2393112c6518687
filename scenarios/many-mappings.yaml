# yaml-language-server: $schema=scenario.schema.json
version: 1
title: 20,000 mappings
description: Four cores map 5,000 pages each, and never need each other's locks. The trees stay shallow.
machine: {cores: 4}
view: {name: kernel, detail: call, layers: [superblocks, bucket]}
steps:
  - repeat: 20000
    core: $i % 4
    do: mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Step through a few, then run to the end.
