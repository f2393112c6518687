# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Your first mapping
description: >-
  A program asks for memory, writes to it, reads it back and returns it.
  Watch for the moment at which it really gets a frame.
machine: {cores: 4}
view: {name: basics, detail: basics}
steps:
  - do: a = mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Ask for four pages. The kernel only notes the addresses. The page table does not change.
  - do: store(a, 7)
    say: Write to the first page. It has no frame, so there is a page fault, and the kernel finds one.
  - do: load(a)
    expect: 7
    say: Read it back. The page table now knows the way, so the kernel has nothing to do.
  - do: munmap(a, 16K)
    expect: 0
    say: Give the pages back. Only one of the four ever had a frame.
