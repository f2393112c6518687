# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Two writers fault on one shared page
description: >-
  Both cores find the page shared with a snapshot, and both copy it. One compare-and-swap wins, and
  the loser frees its copy. Explore tries every order, and finds none that loses a store.
machine: {cores: 2, memory: 32M}
view: {name: kernel, detail: phase, layers: [walk, frames]}
steps:
  - do: r = region_create(16K, SNAPSHOT_READER_INVALIDATION)
  - do: store(r, 1)
  - do: s = snapshot_create()
  - together:
      - {core: 0, do: "store(r, 2)"}
      - {core: 1, do: "store(r + 8, 3)"}
    schedule:
      - {core: 0, until: region_remap}
      - {core: 1}
      - {core: 0}
  - {core: 1, do: region_read(r), expect: 2}
  - {do: region_read(r + 8), expect: 3}
  - {do: snapshot_sum(s), expect: 1}
  - do: snapshot_destroy(s)
