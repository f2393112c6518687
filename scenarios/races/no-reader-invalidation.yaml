# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: "Bug: readers do not invalidate"
description: >-
  With reader-side invalidation, a fault that copies a shared page sends no shootdown. Each reader
  must instead drop the page from its own TLB before it reads. The readers of this kernel do not.
machine: {cores: 2, bugs: [no-reader-invalidation]}
view: {name: kernel, detail: phase, layers: [walk]}
steps:
  - do: r = region_create(16K, SNAPSHOT_READER_INVALIDATION)
  - do: region_add(r, 100)
  - do: s = snapshot_create()
  - say: >-
      Core 1 reads the account, so its TLB leads to the shared frame. Core 0 pays in, which moves
      the page to a copy and tells nobody.
    together:
      - {core: 1, do: region_read(r)}
      - {core: 0, do: "region_add(r, 5)"}
    schedule:
      - {core: 1}
      - {core: 0}
  - core: 1
    do: region_read(r)
    expect: 105
    say: >-
      With the bug, core 1 follows its old TLB entry to the frame that only the snapshot should have,
      and the payment seems lost.
