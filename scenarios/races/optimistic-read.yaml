# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: An optimistic read meets an eviction
description: >-
  An optimistic reader of vmcache takes no lock, so its page can be evicted under it. It notices by
  the version, and starts again. Explore tries every order, and finds none that gives a wrong value.
machine: {cores: 2, memory: 32M, disk: 1M}
view: {name: kernel, detail: phase, layers: [walk]}
steps:
  - do: fd = open("table", 64K)
  - do: base = vmcache_create(fd, 4, VMCACHE_EXMAP)
  - do: p = vmcache_fix(3)
  - do: store(p, 42)
  - do: vmcache_unfix(3)
  - say: Core 1 has noted the version when core 0 writes the page back and unmaps it.
    together:
      - {core: 1, do: vmcache_read(3), expect: 42}
      - {core: 0, do: vmcache_evict()}
    schedule:
      - {core: 1, until: page_read}
      - {core: 0}
      - {core: 1}
  - {do: vmcache_read(3), expect: 42}
