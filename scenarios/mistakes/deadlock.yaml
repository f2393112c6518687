# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: A deadlock
description: >-
  Two cores take the same two locks in opposite orders. Most schedules get away with it, and this
  one does not. Rewind to before the second lock is taken, and let one core finish first.
machine: {cores: 2}
view: {name: kernel, detail: step, layers: [bucket]}
steps:
  - do: a = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: vmas = vma_lock(a)
  - do: ranges = free_ranges_lock(a)
    say: A bucket has two locks. The kernel's rule is to take the VMA lock first.
  - say: >-
      Core 0 keeps the rule, and core 1 breaks it. Each gets its first lock, and then waits for the
      one that the other holds.
    together:
      - {core: 0, do: write_lock(vmas)}
      - {core: 0, do: write_lock(ranges)}
      - {core: 0, do: unlock(ranges)}
      - {core: 0, do: unlock(vmas)}
      - {core: 1, do: write_lock(ranges)}
      - {core: 1, do: write_lock(vmas)}
      - {core: 1, do: unlock(vmas)}
      - {core: 1, do: unlock(ranges)}
    schedule:
      - {core: 0}
      - {core: 1}
      - {core: 0}
      - {core: 1}
