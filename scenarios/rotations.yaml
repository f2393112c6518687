# yaml-language-server: $schema=scenario.schema.json
version: 1
title: Keeping the tree balanced
description: >-
  Each new mapping lies below the last, which would turn a plain search tree into a list.
  The red-black tree recolours and rotates instead.
machine: {cores: 1}
view: {name: kernel, detail: step, layers: [superblocks, bucket]}
steps:
  - repeat: 2
    do: a$i = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    say: The first VMA is the black root, and the second its red left child.
  - do: b = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    say: A red node under a red node, with no red uncle. One rotation lifts the middle VMA to the root.
  - do: c = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    say: This time the uncle is red, so recolouring is enough.
  - repeat: 4
    do: d$i = mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    say: The two repairs take turns. The last of these four reaches up to the root.
  - do: munmap(a0, 4K)
    say: Erasing a black leaf leaves one path short of a black node, and that needs a repair too.
  - do: munmap(c, 4K)
    say: Now erase the root. A neighbour in address order takes its place.
