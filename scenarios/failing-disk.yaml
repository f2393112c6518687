# yaml-language-server: $schema=scenario.schema.json
version: 1
title: A disk that takes no writes
description: >-
  A dirty page can leave its frame only by way of the disk. While that fails, msync gives an error, a
  load gives SIGBUS, and every dirty page stays in memory.
machine: {cores: 1, memory: 32M, disk: 1M, resident_limit: 3}
view: {name: kernel, detail: phase, layers: [walk]}
steps:
  - do: fd = open("ledger", 32K)
  - do: a = mmap(NULL, 32K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)
  - {repeat: 3, do: "store(a + $i * 4K, ${10 + i})"}
  - do: disk_fail(FAIL_WRITES)
    say: All three frames are dirty.
  - {do: "msync(a, 32K, MS_SYNC)", expect: EIO}
  - do: load(a + 12K)
    expect: SIGBUS
    say: No frame can be freed. A load has no result in which to report that, so it gets a signal.
  - {do: load(a + 4K), expect: 11, say: Nothing is lost.}
  - do: disk_fail(FAIL_NOTHING)
  - {do: load(a + 12K), expect: 0, say: "Now a victim is written, and gives up its frame."}
  - do: msync(a, 32K, MS_SYNC)
  - {repeat: 3, do: "disk_load(fd, $i * 4K)", expect: "${10 + i}"}
