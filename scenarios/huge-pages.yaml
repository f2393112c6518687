# yaml-language-server: $schema=scenario.schema.json
version: 1
title: 2 MiB pages
description: >-
  An entry one level up can map 512 frames at once. That saves a table, 511 faults and room in the
  TLB, until a call covers only part of it.
machine: {cores: 2}
view: {name: kernel, detail: phase, layers: [bucket, walk, frames]}
steps:
  - do: a = mmap(NULL, 4M, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: madvise(a, 4M, MADV_HUGEPAGE)
    say: This is only a wish, which the VMA notes.
  - do: store(a, 7)
    say: One fault takes an aligned block of 512 frames. The walk ends at the third table.
  - do: mincore(a, 4M)
    expect: 512
  - do: store(a + 1M, 8)
    say: No fault. It is the same page.
  - do: munmap(a + 4K, 4K)
    say: A hole cannot be written in one entry. The page is split into 512 small ones, and one goes.
  - do: mincore(a + 8K, 2M - 8K)
    expect: 510
  - do: load(a + 1M)
    expect: 8
    say: The frames have stayed where they were.
  - do: h = mmap(NULL, 2M, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_HUGETLB)
    say: MAP_HUGETLB is a demand, not a wish.
  - do: store(h, 9)
  - do: munmap(h + 4K, 4K)
    expect: EINVAL
    say: As on Linux, such a page is never split.
  - do: munmap(h, 2M)
