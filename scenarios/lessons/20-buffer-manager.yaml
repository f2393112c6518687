# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: A buffer manager on virtual memory
summary: mmap already caches a file. Why do databases do it themselves?
minutes: 20
params:
  draft: 100..999
  page: 2..6
  count: 8..10
  start: 8..9
  reads: 2..4
machine: {cores: 2, memory: 32M, disk: 1M, resident_limit: 3, eviction: fifo}
view: {name: kernel, detail: phase, layers: [walk]}
description: |
  A database keeps some pages of a large file in RAM. The part that does so is its **buffer manager**, and
  after [lesson 18](lesson:18-file-mappings) it may seem that `mmap` is one for free.

  But a database has a rule: a change must stay off the disk until its transaction's log is there, or a
  crash leaves half a transaction behind. We try `mmap` first, and then [vmcache](term:vmcache).
steps:
  - do: notes = open("notes", 32K)
  - do: a = mmap(NULL, 32K, PROT_READ|PROT_WRITE, MAP_SHARED, notes, 0)
  - do: store(a, $draft)
    say: A transaction changes page 0. It has not committed, so it calls no `msync`.
  - say: Meanwhile a query on core 1 reads three other pages. The cache has three frames.
    steps: [{repeat: 3, core: 1, do: "load(a + ${i + 1} * 4K)"}]
    predict:
      ask: What is the file's first word on the disk afterwards?
      answer: on_disk(notes, 0)
      explain: The kernel knows nothing of transactions. It needed a frame, and [wrote the page](show:probe/disk_write).
  - do: disk_fail(FAIL_READS)
  - do: load(a + 16K)
    expect: SIGBUS
    say: >-
      And when the disk fails, a load has no way to return an error. Any use of a pointer, anywhere in the
      program, may end in SIGBUS.
  - do: disk_fail(FAIL_NOTHING)
  - do: fd = open("table", 80K)
  - do: base = vmcache_create(fd, 4)
    say: >-
      vmcache [reserves addresses](show:probe/vmcache_begin) for the whole file, and may use four frames.
      The program **fixes** a page before it uses it, and unfixes it afterwards.
  - do: p = vmcache_fix($page)
    predict:
      ask: This is the first page to be loaded. How far above `base` does it lie?
      answer: p - base
      unit: size
      explain: >-
        Page $page always lies there. A classic buffer manager puts a page into any free buffer, and must
        look in a hash table at each access. Here the page table is that table, and the MMU does the looking.
  - do: store(p, $draft)
    say: The same change as before. The page stays fixed until the transaction ends.
  - say: The query reads $count other pages, which is more than the pool holds.
    steps: [{repeat: $count, core: 1, do: "vmcache_read(${start + i})"}]
    predict:
      ask: What is the first word of page $page on the disk afterwards?
      answer: on_disk(fd, page * 4K)
      explain: >-
        ${change(evictions())} pages were evicted, but [the hand](show:probe/clock_turn) passes over one that
        is fixed. The program decides what may be written.
  - do: vmcache_unfix($page)
    say: Each page has a [state word](<term:state word>), with a version that rises whenever a writer unfixes it.
  - say: Core 1 only reads that page, $reads times. It takes no lock, and compares the version before and after.
    steps: [{repeat: $reads, core: 1, do: vmcache_read($page), expect: $draft}]
    predict:
      ask: By how much does the version rise?
      answer: change(page_version(page))
      explain: >-
        An **optimistic** reader has no need to write to the word. So any number of cores can read the root
        of [a B+tree](example:btree) without taking its cache line from each other.
  - do: disk_fail(FAIL_READS)
  - do: vmcache_fix(0)
    expect: EIO
    predict:
      ask: Page 0 is not resident, and the disk fails again. What happens?
      choices:
        - text: SIGBUS, as before
          when: error() == SIGBUS
          explain: This time the read is made by a call, before any pointer is used.
        - {text: The call gives an error, when: error() == EIO}
        - {text: The page is full of zeros, when: error() == 0}
      explain: The program can abort this one transaction, and go on with the others.
takeaway: |
  `mmap` gives a database fast hits, and takes away its say in evictions, writes and errors. vmcache keeps
  the page table for the hits, and makes the decisions itself.

  Each of its misses and evictions still changes the page table, and an eviction needs a shootdown.
  [exmap](example:exmap) does that for a whole batch at once, with frames that need no zeroing.

  **This machine and your textbook.** On Linux, vmcache is an ordinary library on anonymous memory, and
  exmap is a kernel module. In a unikernel both are just parts of the program.
tasks:
  - id: scan
    title: Scan, and keep a secret
    prompt: |
      Page $page has a change that must not reach the disk yet. Read the $count pages from $start to
      ${start + count - 1} through the pool of four frames. You have ${count + 2} calls, and must leave no page fixed.
    setup:
      - fd = open("table", 80K)
      - base = vmcache_create(fd, 4)
      - p = vmcache_fix($page)
      - store(p, $draft)
      - vmcache_unfix($page)
    allow: [vmcache_read, vmcache_fix, vmcache_fix_shared, vmcache_unfix]
    most_calls: ${count + 2}
    checks:
      - goal: Each of the $count pages has been loaded
        that: all(page_version(start + k) > 0 for k in range(count))
        otherwise: ${sum(page_version(start + k) > 0 for k in range(count))} of them have.
        points: 0
      - goal: Page $page has not been written
        that: on_disk(fd, page * 4K) == 0 and change(evictions()) > 0
        otherwise: The disk has ${on_disk(fd, page * 4K)} there, after ${change(evictions())} evictions.
        points: 2
      - goal: No page is fixed at the end
        that: all(page_state(k) == 0 or page_state(k) > 253 for k in range(20))
        otherwise: A page that stays fixed takes a frame from the pool for ever.
        points: 0
    hints:
      - "`vmcache_read($start)` loads a page and leaves it unfixed, in one call."
      - "[The hand](show:system/vmcache) takes no page that is fixed, be it for writing or for reading."
    solution:
      steps:
        - vmcache_fix_shared($page)
        - {repeat: $count, do: "vmcache_read(${start + i})"}
        - vmcache_unfix($page)
      explain: A fix holds for a scan of any length. With `mmap`, no call can promise it.
    mistakes:
      - when: on_disk(fd, page * 4K) != 0
        say: Page $page was not fixed when the hand came to it twice, so it was written and evicted.
        steps: [{repeat: $count, do: "vmcache_read(${start + i})"}]
  - id: restart
    title: Disappoint an optimist
    view: {name: kernel, detail: step, layers: [walk]}
    prompt: |
      Make `vmcache_read($page)` on core 1 find that its page has changed under it, so that it starts again.

      Press [Race](show:ui/cores), and give core 1 that line, and core 0 a call that interferes. Each click on
      a core's card then moves that core by one step. Let both calls return before you check.
    setup:
      - fd = open("table", 80K)
      - base = vmcache_create(fd, 4)
      - vmcache_read($page)
    allow: [vmcache_read, vmcache_fix, vmcache_fix_shared, vmcache_unfix, vmcache_evict, store]
    most_calls: 6
    checks:
      - goal: The read on core 1 has started again
        that: steps(page_restart, 1) > 0
        otherwise: It found the version that it had noted.
        points: 2
    hints:
      - The version rises only when a page leaves the state Locked.
      - A card names the step that its core takes *next*. Move core 1 until that is **Validate**.
      - Then let `vmcache_evict()` on core 0 run to its end. It locks the page in order to evict it.
    solution:
      steps:
        - together:
            - {core: 1, do: vmcache_read($page)}
            - {core: 0, do: vmcache_evict()}
          schedule: [{core: 1, until: page_validate}, {core: 0}, {core: 1}]
      explain: >-
        Nobody waited for the reader, and it threw away what it had read. That is why a page can be evicted
        at any time, with no record of who is reading it.
    mistakes:
      - when: calls(vmcache_fix_shared) > 0
        say: A shared fix changes the word's state, but not its version. Readers do not disturb each other.
        steps:
          - together:
              - {core: 1, do: vmcache_read($page)}
              - {core: 0, do: vmcache_fix_shared($page)}
            schedule: [{core: 1, until: page_validate}, {core: 0}, {core: 1}]
      - when: calls(vmcache_read, 1) > 0 and change(page_version(page)) > 0
        say: The version rose before the reader noted it, or after it had compared. Hold the reader between the two.
        steps: [vmcache_evict(), {core: 1, do: vmcache_read($page)}]
