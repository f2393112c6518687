# yaml-language-server: $schema=scenario.schema.json
version: 1
title: An application's own mmap
description: >-
  This machine's application, in guest/apps, has replaced mmap with one that it builds from the
  kernel API. It leaves an unusable page after every mapping. The kernel is unchanged.
machine: {cores: 2, app: guard-pages}
view: {name: kernel, detail: phase, layers: [bucket]}
steps:
  - do: a = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: The steps now come from the application's source. It takes three pages, and maps two.
  - do: b = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    expect: a - 12K
    say: The kernel's own mmap would have put this one right below the first.
  - do: store(a, 7)
  - do: store(b + 8K, 13)
    expect: SIGSEGV
    say: One byte too far. Without the guard page, this would silently have overwritten the 7.
  - do: load(a)
    expect: 7
  - do: munmap(b, 8K)
    say: munmap is wrapped. The original does its work, and then the guard page is returned.
  - do: munmap(a, 8K)
