# yaml-language-server: $schema=scenario.schema.json
version: 1
title: "vmcache: fix, unfix and evict"
description: >-
  Page p of the file always lies at base + 4K * p, so the page table finds it. The buffer manager alone
  decides what is resident, with one word of state for each page.
machine: {cores: 2, memory: 32M, disk: 1M}
view: {name: kernel, detail: phase, layers: [walk]}
steps:
  - do: fd = open("table", 64K)
  - do: base = vmcache_create(fd, 4)
    say: Sixteen pages, and a pool of four frames.
  - {do: p = vmcache_fix(2), expect: base + 2 * 4K, say: "Evicted becomes Locked, and the page is read."}
  - do: store(p, 42)
  - {do: vmcache_unfix(2), say: Leaving Locked raises the version.}
  - {do: vmcache_fix_shared(2), expect: p}
  - {core: 1, do: vmcache_fix_shared(2), expect: p, say: The word counts two readers.}
  - do: vmcache_unfix(2)
  - {core: 1, do: vmcache_unfix(2)}
  - {do: vmcache_evict(), expect: 1, say: "The hand marks the page, meets it again, writes it and unmaps it."}
  - {do: page_present(p), expect: 0}
  - {do: "disk_load(fd, 2 * 4K)", expect: 42}
  - {core: 1, do: vmcache_read(2), expect: 42, say: It comes back at the same address.}
