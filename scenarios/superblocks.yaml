# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Superblocks and MAP_FIXED
description: Each core claims addresses 1 GiB at a time. A fixed address must respect those claims.
machine: {cores: 4}
view: {name: kernel, detail: phase, layers: [superblocks, bucket]}
steps:
  - do: a = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    say: One page is enough for core 0 to claim a whole superblock.
  - core: 1
    do: b = mmap(NULL, 2G + 512M, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Core 1 needs three in a row. It reserves each, and owns them only when it has all three.
  - core: 2
    do: mmap(a, 8K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
    expect: ENOMEM
    say: This range lies in the superblocks of two cores. A VMA never spans buckets, so it fails.
  - core: 2
    do: c = mmap(b + 2G, 1G, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
    expect: b + 2G
    say: This one runs from core 1's last superblock into a free one, which core 2 claims for core 1.
  - do: owner(c + 1G - 4K)
    expect: 1
  - core: 3
    do: d = mmap(0x10000000000, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
    say: Addresses outside the superblock area have a bucket of their own, the 65th.
  - do: owner(d)
    expect: 64
