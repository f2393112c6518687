# yaml-language-server: $schema=scenario.schema.json
version: 1
title: The heap
description: >-
  malloc serves small requests from 13 pools, each of which cuts pages into chunks of one size. From
  4 KiB upwards, every allocation is a mapping of its own.
machine: {cores: 2}
view: {name: kernel, detail: phase}
steps:
  - do: char *a = malloc(100)
    say: The smallest pool that fits has no page yet, so it takes a frame and cuts it up.
  - do: char *b = malloc(100)
    say: The next chunk of the same page. No frame is needed.
  - do: long *c = malloc(sizeof(long))
    say: Another size, and so another pool and another page.
  - do: store(a, 7)
    say: Chunks lie in the linear map, so using one never faults.
  - do: big = malloc(20K)
    say: This one is a VMA. It needs no header, since the VMA knows the size.
  - do: store(big, 7)
  - core: 1
    do: free(a)
    say: Any core may free a chunk.
  - do: free(a)
    expect: EINVAL
    say: A C library might corrupt its lists here. This heap keeps a bit for each chunk, and refuses.
  - do: free(b)
    say: That was the page's last chunk in use.
  - do: free(c)
  - do: free(big)
  - do: load(big)
    expect: SIGSEGV
