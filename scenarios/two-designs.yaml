# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Buckets or one lock
description: >-
  Four cores map, use and unmap memory of their own, all at once. Run it on the other design too,
  and compare the lock waits. With `design: global` there is one VMA tree under one lock.
machine: {cores: 4, design: superblocks}
view: {name: kernel, detail: phase}
steps:
  - say: With superblocks each core works in its own bucket. In the baseline they queue for one lock.
    together:
      - repeat: 4
        as: core
        steps:
          - repeat: 3
            core: $core
            do: m${core}_$i = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - say: Faults only need the lock for reading, so they overlap in both designs.
    together:
      - {repeat: 4, core: $i, do: "store(m${i}_1, $i)"}
  - say: >-
      Both designs interrupt every core for each of these. The baseline holds its one lock until all
      have answered.
    together:
      - {repeat: 4, core: $i, do: "munmap(m${i}_1, 8K)"}
