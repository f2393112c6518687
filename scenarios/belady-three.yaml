# yaml-language-server: $schema=scenario.schema.json
version: 1
title: "Bélády's anomaly: three frames, 9 faults"
description: >-
  The pages 1 2 3 4 1 2 5 1 2 3 4 5 of a file are read under FIFO. That takes 9 faults with three
  frames, and 10 with four. Before each read, page_present tells whether it will hit.
machine: {cores: 1, memory: 32M, disk: 1M, resident_limit: 3, eviction: fifo}
view: {name: kernel, detail: phase, layers: [walk]}
steps:
  - do: fd = open("book", 24K)
  - do: a = mmap(NULL, 24K, PROT_READ, MAP_SHARED, fd, 0)
  - {do: page_present(a + 1 * 4K), expect: 0}
  - {do: load(a + 1 * 4K), say: Fault 1.}
  - {do: page_present(a + 2 * 4K), expect: 0}
  - {do: load(a + 2 * 4K), say: Fault 2.}
  - {do: page_present(a + 3 * 4K), expect: 0}
  - {do: load(a + 3 * 4K), say: Fault 3.}
  - {do: page_present(a + 4 * 4K), expect: 0}
  - {do: load(a + 4 * 4K), say: Fault 4. Page 1 goes.}
  - {do: page_present(a + 1 * 4K), expect: 0}
  - {do: load(a + 1 * 4K), say: Fault 5. Page 2 goes.}
  - {do: page_present(a + 2 * 4K), expect: 0}
  - {do: load(a + 2 * 4K), say: Fault 6. Page 3 goes.}
  - {do: page_present(a + 5 * 4K), expect: 0}
  - {do: load(a + 5 * 4K), say: Fault 7. Page 4 goes.}
  - {do: page_present(a + 1 * 4K), expect: 1}
  - {do: load(a + 1 * 4K), say: A hit.}
  - {do: page_present(a + 2 * 4K), expect: 1}
  - {do: load(a + 2 * 4K), say: A hit.}
  - {do: page_present(a + 3 * 4K), expect: 0}
  - {do: load(a + 3 * 4K), say: Fault 8. Page 1 goes.}
  - {do: page_present(a + 4 * 4K), expect: 0}
  - {do: load(a + 4 * 4K), say: Fault 9. Page 2 goes.}
  - {do: page_present(a + 5 * 4K), expect: 1}
  - {do: load(a + 5 * 4K), say: A hit.}
