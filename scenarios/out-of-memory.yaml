# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Out of memory
description: Addresses are plentiful and frames are not. Running out is an error, and the machine lives on.
machine: {cores: 2, memory: 32M}
view: {name: kernel, detail: call, layers: [bucket, walk, frames]}
steps:
  - do: a = mmap(NULL, 1G, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: A machine with 32 MiB maps 1 GiB without complaint, since no page has a frame yet.
  - do: store(a, 7)
  - do: touch(a, 1G)
    expect: ENOMEM
    say: Touching every page takes one frame after another, until none is left.
  - core: 1
    do: store(a + 512M, 8)
    expect: ENOMEM
    say: Core 1 finds no frame either.
  - core: 1
    do: load(a)
    expect: 7
    say: The pages that have frames still work.
  - do: madvise(a + 4K, 4M, MADV_DONTNEED)
    say: This frees 1,024 frames and keeps the mapping.
  - core: 1
    do: store(a + 512M, 8)
    say: Now the same store succeeds.
  - do: munmap(a, 1G)
