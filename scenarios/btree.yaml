# yaml-language-server: $schema=scenario.schema.json
version: 1
title: A B+tree that splits
description: >-
  Each node is a page of vmcache, and has room for four keys here. The tree grows to more pages than the
  pool has frames, so lookups bring nodes back from the disk.
machine: {cores: 1, memory: 32M, disk: 1M}
view: {name: kernel, detail: phase, layers: [walk]}
steps:
  - do: fd = open("index", 128K)
  - do: vmcache_create(fd, 8)
  - do: btree_open(4)
  - {repeat: 4, do: "btree_insert(${10 * i + 10}, ${i + 1})", expect: 1}
  - {do: "btree_insert(50, 5)", expect: 1, say: "The root is a full leaf. It splits, and the tree grows at the top."}
  - {repeat: 15, do: "btree_insert(${10 * i + 60}, ${i + 6})", expect: 1}
  - {do: btree_lookup(20), expect: 2, say: A lookup locks nothing. It checks each node's version instead.}
  - {do: btree_lookup(25), expect: ENOENT}
  - {do: btree_scan(100), expect: 11}
