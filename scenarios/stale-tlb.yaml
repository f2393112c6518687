# yaml-language-server: $schema=scenario.schema.json
version: 1
title: A stale TLB entry
description: >-
  A TLB is a cache that nobody keeps up to date. Point a page at another frame by hand, and a core
  that has used the page goes on reading the old one.
machine: {cores: 3}
view: {name: kernel, detail: phase, layers: [walk, frames]}
steps:
  - do: a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - core: 1
    do: store(a, 1)
    say: The page gets a frame with a 1 in it, and core 1 caches the translation.
  - do: old = virt_to_phys(a)
  - do: f = frames_alloc(0)
  - do: store(f, 2)
    say: A second frame, with a 2 in it.
  - do: new = virt_to_phys(f)
  - do: set_pte(a, new | PTE_PRESENT | PTE_WRITABLE)
    say: The table now leads to the second frame. set_pte flushes nothing.
  - core: 2
    do: load(a)
    expect: 2
    say: Core 2 has never used the page, so it walks the table and reads 2.
  - core: 1
    do: load(a)
    say: >-
      Core 1 reads 1 from the same address, for as long as its TLB keeps the entry. Nothing promises
      how long that is.
  - core: 1
    do: invlpg(a)
    say: A core can only flush its own TLB. That is why the kernel needs shootdowns.
  - core: 1
    do: load(a)
    expect: 2
  - do: frames_free(0x4000_0000_0000 + old, 0)
    say: No TLB leads to the first frame now, so it can be freed, by its address in the linear map.
