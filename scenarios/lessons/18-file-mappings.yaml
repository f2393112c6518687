# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: File mappings and eviction
summary: When does a store reach the disk, and who notices it?
minutes: 20
params:
  value: 100..999
  more: 3..6
  first: 0..4
  hop: 1..4
  p1: first
  p2: (first + hop) % 5
  p3: (first + 2 * hop) % 5
  p4: (first + 3 * hop) % 5
  p5: (first + 4 * hop) % 5
  early: 1..4
  late: 5..9
machine: {cores: 1, memory: 32M, disk: 1M, resident_limit: 3, eviction: fifo}
view: {name: kernel, detail: phase, layers: [walk]}
description: |
  A mapping can show a file. Its pages are then read from the disk when they fault, into frames of the
  [page cache](<term:page cache>). On this machine that cache has just three frames, so a fourth page
  needs an [eviction](term:eviction).

  Once a file is open, [the Files tab](show:system/files) shows the disk, the cache and the mapping.
steps:
  - do: fd = open("notes", 32K)
    say: A new file of eight pages, full of zeros.
  - do: a = mmap(NULL, 32K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)
    say: With `MAP_SHARED`, a store to these addresses changes the file.
  - do: store(a, $value)
    predict:
      ask: Suppose that the power fails after this store. What is the file's first word on the disk?
      answer: on_disk(fd, 0)
      explain: >-
        The fault [read the page](show:probe/disk_read) into a frame, and the store changed that frame.
        The MMU has noted it with [the dirty bit](term:D) in [the entry](show:address/a). Nothing was written.
  - say: Store $more more words into the same page.
    steps: [{repeat: $more, do: "store(a + ${8 * i + 8}, 1)"}]
    predict:
      ask: How many of these $more stores does the kernel learn of?
      answer: change(faults())
      explain: >-
        It runs only on a fault, and the entry permits them all. From the dirty bit it can tell *that* the
        page was written, but not when, where or how often.
  - {do: load(a + 4K), say: Two more pages are only read. Now the cache is full.}
  - do: load(a + 8K)
  - do: msync(a, 32K, MS_SYNC)
    say: This call returns once the disk is up to date.
    predict:
      ask: The file has eight pages, and three are resident. How many are written?
      answer: change(disk_writes())
      explain: The kernel [looks for dirty bits](show:probe/cache_find_dirty), clears them, and writes those pages.
  - {do: "store(a, ${value + 1})", say: "Page 0 is dirty again. It is also the busiest page, and the latest to be used."}
  - do: load(a + 12K)
    say: A fourth page needs a frame. This machine evicts by [FIFO](term:FIFO).
    predict:
      ask: Which page gives up its frame?
      choices:
        - {text: Page 0, when: "not in_cache(fd, 0)"}
        - text: Page 1
          when: not in_cache(fd, 4K)
          explain: That is the least recently used. But the kernel saw no access after each page's first.
        - {text: Page 2, when: "not in_cache(fd, 8K)"}
      explain: >-
        It [came first](show:probe/victim_oldest). Being dirty, it [was written](show:probe/disk_write) on its
        way out, so the disk now has ${on_disk(fd, 0)}, and nobody called `msync`.
  - do: other = open("book", 24K)
  - do: b = mmap(NULL, 24K, PROT_READ, MAP_SHARED, other, 0)
  - say: Read the pages 1 2 3 4 1 2 5 1 2 3 4 5 of another file. Work it through on paper first.
    steps:
      - {repeat: 4, do: "load(b + ${i + 1} * 4K)"}
      - {repeat: 2, do: "load(b + ${i + 1} * 4K)"}
      - load(b + 5 * 4K)
      - {repeat: 5, do: "load(b + ${i + 1} * 4K)"}
    predict:
      ask: How many of these twelve reads fault, with three frames?
      answer: change(faults())
      explain: Only the eighth, the ninth and the last find their page. Remember the number for the first task.
takeaway: |
  A store to a file mapping reaches the disk at `msync`, or whenever its page is evicted. You can make
  that happen sooner, but you cannot prevent it.

  The kernel sees faults, and two bits in each entry. That is too little for "least recently used", so
  real kernels come close to it with [the accessed bit](term:A), as [the clock](term:clock) does. You can
  also [write a policy of your own](example:own-eviction).

  **This machine and your textbook.** Linux also writes dirty pages in the background, by default after
  about 30 seconds, and reads ahead of a fault. Its page cache takes whatever RAM is free.
tasks:
  - id: anomaly
    title: More frames, more faults
    machine: {resident_limit: 4}
    prompt: |
      This machine has *four* frames, and still evicts by FIFO. It has read the pages
      $p1 $p2 $p3 $p4 $p1 $p2 $p5 of `a`. Those seven reads took five faults, where three frames take seven.

      Now store a 1 at the start of each of the pages 0 to 4, once. Choose the order so that all twelve
      accesses take ten faults.
    setup:
      - fd = open("book", 20K)
      - a = mmap(NULL, 20K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)
      - {repeat: 4, do: "load(a + ${(first + i * hop) % 5} * 4K)"}
      - {repeat: 2, do: "load(a + ${(first + i * hop) % 5} * 4K)"}
      - load(a + $p5 * 4K)
    allow: [store]
    most_calls: 5
    checks:
      - goal: Each of the five pages starts with a 1
        that: all(word(a + k * 4K) == 1 or on_disk(fd, k * 4K) == 1 for k in range(5))
        otherwise: ${sum(word(a + k * 4K) == 1 or on_disk(fd, k * 4K) == 1 for k in range(5))} of them do.
        points: 0
      - goal: The twelve accesses took ten faults
        that: misses() == 10
        otherwise: They took ${misses()}.
        points: 2
    hints:
      - Every one of your stores must fault. Which page is not in [the cache](show:system/files) now?
      - Each fault evicts the oldest page. Ask for that one next.
    solution:
      steps: [{repeat: 5, do: "store(a + ${(first + i * hop) % 5} * 4K, 1)"}]
      explain: >-
        But for the pages' names, these are the twelve accesses of the lesson, which took nine faults with
        *three* frames. That is **Bélády's anomaly**. It cannot happen under "least recently used", where
        four frames always hold all that three would.
    mistakes:
      - when: change(misses()) < calls(store)
        say: ${calls(store) - change(misses())} of your stores found the page resident. Always choose the one that has just left.
        steps: [{repeat: 5, do: "store(a + ${(first + (4 - i) * hop) % 5} * 4K, 1)"}]
  - id: second-chance
    title: Steer the clock
    machine: {eviction: clock}
    prompt: |
      The pages at `table` and at `log` are dirty. Get `log` onto the disk while `table` stays off it, with
      at most three calls of `load`. The file has twelve pages, from `a` on.

      This machine evicts by [the clock](term:clock). Its hand clears each accessed bit that it meets, and
      stops at the first page that has none. The new page takes that place, and the hand moves on.
    setup:
      - fd = open("bank", 48K)
      - a = mmap(NULL, 48K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)
      - table = a + $late * 4K
      - log = a + $early * 4K
      - load(a)
      - store(table, $value)
      - store(log, $value)
    allow: [load]
    most_calls: 3
    checks:
      - goal: "`table` has not been written"
        that: on_disk(fd, table - a) == 0
        otherwise: It was evicted, and so written.
        points: 0
      - goal: "`log` is on the disk"
        that: on_disk(fd, log - a) == value
        otherwise: It is still only in its frame.
        points: 2
    hints:
      - All three pages have their accessed bit. [Watch the hand](show:system/files) while you load a fourth.
      - After that the hand points at `table`, whose bit is clear. What sets it again?
    solution:
      steps: [load(a + 40K), load(table), load(a + 44K)]
      explain: >-
        Your read of `table` caused no fault, and yet it saved the page: the MMU set the accessed bit. A
        database needs its log on the disk before its table, and cannot rely on such tricks.
        [Lesson 20](lesson:20-buffer-manager) shows what it does.
    mistakes:
      - when: on_disk(fd, table - a) != 0
        say: The hand came to `table` and found no accessed bit. Use the page *after* the hand has cleared its bit.
        steps: [load(table), load(a + 40K), load(a + 44K)]
