# yaml-language-server: $schema=scenario.schema.json
version: 1
title: One program, six heaps
description: >-
  TLSF splits a block for each request, and merges neighbours when they are freed. Run the same lines
  with another `heap`: buddy, tinyalloc, mimalloc, bootalloc or pools. Each draws its own structure.
machine: {cores: 2, memory: 32M, heap: tlsf, heap_size: 8M}
view: {name: kernel, detail: phase, layers: [frames]}
steps:
  - do: a = malloc(100)
  - do: b = malloc(3000)
  - do: c = malloc(100)
  - do: d = aligned_alloc(1K, 600)
  - do: store(a, 7)
  - {do: free(b), say: A hole between two blocks.}
  - {core: 1, do: free(c), say: "Its neighbour is freed too, and by another core."}
  - {do: "a = realloc(a, 2000)", say: "The block moves, and its contents with it."}
  - {do: load(a), expect: 7}
  - do: z = calloc(10, 8)
  - {do: load(z), expect: 0, say: "calloc zeroes its block, whatever lay there before."}
  - {do: free(c + 8), expect: EINVAL, say: "The kernel knows which blocks are in use, whatever the allocator."}
  - do: free(a)
  - do: free(d)
  - do: free(z)
