# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Best fit
description: >-
  Three free ranges could hold a mapping, and the fit chooses among them. Compare with a machine
  whose fit is first or next.
machine: {cores: 1, fit: best, superblock_size: 2M}
view: {name: kernel, detail: step, layers: [superblocks, bucket]}
steps:
  - do: a = mmap(NULL, 1M, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: This machine's superblocks have only 2 MiB. The lower half of the first stays free.
  - do: munmap(a + 128K, 512K)
    say: A second free range, of 512 KiB.
  - do: munmap(a + 768K, 64K)
    say: And a third, of 64 KiB. It is the highest and the smallest.
  - do: b = mmap(NULL, 48K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: First fit would stop at the lowest range. Best fit tries all three, and takes the smallest.
  - do: c = mmap(NULL, 1M, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: So the lowest range is still whole, and fits exactly. First fit would need a second superblock now.
