# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Which pages have frames?
description: A mapping is only a promise. mincore counts the pages for which it has been kept so far.
machine: {cores: 1}
view: {name: basics, detail: basics}
steps:
  - do: a = mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: mincore(a, 16K)
    expect: 0
    say: Four pages are mapped, and none has a frame. Asking causes no fault.
  - do: store(a, 1)
  - do: store(a + 8K, 3)
  - do: mincore(a, 16K)
    expect: 2
    say: Only the two pages that were used have frames.
  - do: madvise(a, 4K, MADV_DONTNEED)
    say: Give back the first page's frame, and keep the mapping.
  - do: mincore(a, 16K)
    expect: 1
  - do: load(a)
    expect: 0
    say: The page can still be used. It gets a fresh frame of zeros.
