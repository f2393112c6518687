# yaml-language-server: $schema=scenario.schema.json
version: 1
title: A snapshot holds one instant
description: >-
  A snapshot is a second set of entries for the same frames. A page is copied only when it is written,
  so transfers go on while the snapshot keeps its balances.
machine: {cores: 2, memory: 32M}
view: {name: kernel, detail: phase, layers: [walk, frames]}
steps:
  - do: bank = region_create(16K)
  - {repeat: 4, do: "region_add(bank + $i * 4K, 100)"}
  - do: s = snapshot_create()
    say: The four frames are now shared, and no entry allows a write.
  - core: 1
    do: region_transfer(bank, bank + 4K, 30)
    say: Two pages are written, so two are copied.
  - {do: region_read(bank), expect: 70}
  - {do: load(s), expect: 100, say: The snapshot has kept the old frame.}
  - {do: snapshot_sum(s), expect: 400}
  - {do: "store(s, 1)", expect: SIGSEGV}
  - {do: snapshot_destroy(s), say: The two old frames are freed.}
  - do: region_add(bank + 8K, 1)
    say: This page faults once more. Nobody shares it now, so it only gets its write bit back.
