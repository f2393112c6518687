# yaml-language-server: $schema=scenario.schema.json
version: 1
title: A file, mapped twice
description: >-
  A shared mapping shows the page cache's own frames, and its stores reach the disk later. A private
  one starts with the same frames, and copies each page that it writes.
machine: {cores: 2, memory: 32M, disk: 1M}
view: {name: kernel, detail: phase, layers: [walk, frames]}
steps:
  - do: fd = open("notes", 16K)
  - do: shared = mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)
  - do: own = mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_PRIVATE, fd, 0)
    say: Neither call has read anything.
  - do: store(shared, 7)
    say: The fault reads the block into a frame. The store then sets the entry's dirty bit.
  - {do: load(own), expect: 7, say: "The private mapping gets the same frame, for reading only."}
  - {do: "disk_load(fd, 0)", expect: 0, say: The disk knows nothing of this yet.}
  - do: store(own, 8)
    say: This page is copied, and never goes back to the file.
  - do: msync(shared, 16K, MS_SYNC)
    say: One of the four pages is dirty, and only that one is written.
  - {do: "disk_load(fd, 0)", expect: 7}
  - {do: load(own), expect: 8}
