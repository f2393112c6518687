# yaml-language-server: $schema=scenario.schema.json
version: 1
title: An eviction policy of your own
description: >-
  ageing.c is linked into the kernel, and chooses which page of a file leaves the three frames. It
  keeps a page that is in steady use while a scan goes by.
machine: {cores: 2, memory: 32M, disk: 1M, resident_limit: 3, eviction: app, app: ageing.c}
view: {name: kernel, detail: phase}
steps:
  - do: fd = open("data", 32K)
  - do: a = mmap(NULL, 32K, PROT_READ, MAP_SHARED, fd, 0)
  - repeat: 6
    steps:
      - do: load(a + 4K + $i * 4K)
      - do: load(a)
      - {do: page_present(a), expect: 1}
