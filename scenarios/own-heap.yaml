# yaml-language-server: $schema=scenario.schema.json
version: 1
title: A heap of your own
description: >-
  size-classes.c is linked into the kernel, and serves malloc from a region of 64K. The kernel checks
  that each of its blocks is aligned, lies in that region and overlaps no other.
machine: {cores: 2, memory: 32M, heap: app, heap_size: 64K, app: size-classes.c}
view: {name: kernel, detail: phase}
steps:
  - do: a = malloc(100)
    say: With its header, this takes a block of 128 bytes.
  - {do: b = malloc(100), expect: a + 128}
  - do: free(a)
  - {core: 1, do: c = malloc(50), expect: a, say: "The same class, so the block is used again."}
  - do: half = malloc(20K)
    say: This takes 32K.
  - do: free(half)
  - {do: malloc(10K), expect: half + 32K, say: "A free block of 32K is no use to another class."}
  - {do: malloc(10K), expect: ENOMEM, say: "Three quarters of the heap are unused, and yet it is full."}
