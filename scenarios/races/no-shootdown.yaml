# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: "Bug: no TLB shootdown"
description: >-
  Each core caches translations in its own TLB, and a change to the page table does not reach them.
  This kernel flushes only the calling core's, so the others go on using a page that is gone.
machine: {cores: 2, bugs: [no-shootdown]}
view: {name: kernel, detail: phase, layers: [walk, frames]}
steps:
  - do: a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: store(a, 42)
  # Two pages, or else b would end in the same bits as a, and push it out of QEMU's TLB.
  - core: 1
    do: b = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_POPULATE)
  - core: 1
    do: load(a)
    expect: 42
    say: Core 1 reads the page, so its TLB now has the translation.
  - say: >-
      Core 0 unmaps the page and frees its frame, while core 1 uses a page of its own. Look for the
      step in which core 1 is told to flush.
    together:
      - {core: 0, do: "munmap(a, 4K)"}
      - {core: 1, do: "store(b, 7)"}
    schedule:
      - {core: 0, until: frames_release}
      - {core: 1}
      - {core: 0}
  - core: 1
    do: load(a)
    expect: SIGSEGV
    say: >-
      munmap has returned, so this must fault. With the bug the MMU never looks at the table. It
      follows the old TLB entry, and reads 42 from a frame that anyone may be given next.
