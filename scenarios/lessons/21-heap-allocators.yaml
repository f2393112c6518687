# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Choosing a heap allocator
summary: They all provide malloc. Why is there more than one?
minutes: 20
params:
  request: 24..200 by 8
  large: [4K, 8K, 16K]
  column: 4..15
  spare: 48..224 by 16
  hole: 8K + column * 256 + spare
  tries: 4..6
  cores: 2..3
  extra: 1..2
machine: {cores: 1, memory: 32M, heap: buddy, heap_size: 256K}
view: {name: kernel, detail: phase, layers: [frames]}
description: |
  A unikernel is built for one program, so it can have the allocator that suits that program. An allocator
  may start quickly, answer quickly, waste little, scale to many cores, or have little code. None does it all.

  This machine has a [buddy](term:buddy) allocator, which knows only blocks of 4K, 8K, 16K and so on. The
  tasks have three others. [The Heap tab](show:system/heap) draws each one's own structure.
steps:
  - do: a = malloc($request)
  - do: b = malloc($request)
    say: The smallest free block has gone to `a`, so this request halves a larger one.
    predict:
      ask: How much of the heap does this request of $request bytes use up?
      answer: block_size(b) + 16
      unit: size
      explain: >-
        No block is smaller than a page. The pools of [lesson 14](lesson:14-malloc) would fit at least 16 of
        these into it.
  - do: c = malloc(${large:size})
    say: A power of two, which should suit this allocator. But it keeps a record of 16 bytes before each block.
    predict:
      ask: How much does this request of ${large:size} use up?
      answer: block_size(c) + 16
      unit: size
      explain: With the record it is just too large, and the next size is twice as much.
  - do: free(c)
  - do: free(b)
    say: Here is what that waste buys. **Step** is worth it.
    predict:
      ask: How does `free` find out whether the block can be joined to a neighbour?
      choices:
        - text: It searches the list of free blocks
          when: steps(buddy_search) > 0
          explain: That would take longer with every free block.
        - text: It computes the one address that could join it
          when: steps(buddy_merge) > 0 and steps(buddy_search) == 0
        - text: It does not, and blocks stay as they were cut
          when: steps(buddy_merge) == 0
          explain: Then small requests would use up the large blocks for good.
      explain: >-
        A block's buddy is at its address XOR its size, and a bitmap tells whether that is free. So
        [each merge](show:probe/buddy_merge) takes the same short time.
  - do: free(a)
    say: Now the heap is as it was at the start, with nearly 256K free.
  - do: malloc(128K)
    expect: ENOMEM
    predict:
      ask: Does the empty heap have room for 128K?
      choices:
        - text: "Yes"
          when: error() == 0
          explain: With its record, that needs a block of 256K.
        - {text: "No", when: error() == ENOMEM}
      explain: >-
        The bitmap takes the heap's first page, so there is no block of 256K. A buddy allocator is good at
        handing out pages, which is what Linux uses it for, and poor as `malloc`.
takeaway: |
  | Allocator | Is good at | Pays with |
  |---|---|---|
  | [bootalloc](term:bootalloc) | Starting and answering at once | Never reusing anything |
  | Buddy | Whole pages, and merging them | A page or more for each block |
  | [TLSF](term:TLSF) | The same short time for every call | A header on each block, one lock, and rounding |
  | tinyalloc | Little code, and no headers | Searching lists, and a fixed number of blocks |
  | mimalloc | Many cores, with no lock | Megabytes for each core |

  [Run one program on each](example:allocators), or [write your own](lesson:malloc-lab).

  **This machine and your textbook.** Each of these gets one fixed region at boot. On Linux an allocator asks
  `mmap` for more as it goes, and the part that it never touches costs no RAM.
tasks:
  - id: tlsf
    title: TLSF never searches
    machine: {heap: tlsf, heap_size: 64K}
    prompt: |
      The largest free block of this heap has $hole bytes. Get as much of it as [TLSF](term:TLSF) will give
      you, with `p = malloc(…)`. You have three calls.

      TLSF has 32 [lists](show:system/heap) for each power of two. It looks only at lists in which *every*
      block is large enough.
    setup:
      - a = malloc($hole)
      - rest = malloc(48K)
      - free(a)
    allow: [malloc]
    most_calls: 3
    names: [p]
    checks:
      - goal: "`p` is the largest block that this heap can give"
        that: block_size(p) == hole - spare
        otherwise: It has ${block_size(p)} bytes, and a larger request would have been served.
    hints:
      - Try `malloc($hole)` first. Which sizes share a list with the free block?
      - From 8K to 16K, each list covers 256 bytes.
    solution:
      steps: ["p = malloc(${hole - spare})"]
      explain: >-
        One byte more is refused, though $spare more are there. For that loss of at most 1/32, TLSF finds a
        block with two bit scans, however many there are. Programs with deadlines choose it.
    mistakes:
      - when: block_size(p) > 0
        say: That fits, but so does more. Ask for the lowest size of the list that holds the free block.
        steps: [p = malloc(8K)]
      - when: failures(ENOMEM) > 0
        say: The free block's list may also hold blocks that are smaller than your request, so TLSF skips it.
        steps: [{do: malloc($hole), expect: ENOMEM}]
  - id: tinyalloc
    title: tinyalloc always searches
    machine: {heap: tinyalloc, heap_size: 64K}
    prompt: |
      The blocks `b0` to `b12` lie side by side, with $request bytes each. tinyalloc keeps
      [one list](show:system/heap) of free blocks, and tries them in order. With $tries calls of `free`, make
      one `malloc` try $tries blocks.
    setup: [{repeat: 13, do: "b$i = malloc($request)"}]
    allow: [malloc, free]
    most_calls: ${tries + 1}
    checks:
      - goal: One `malloc` has tried $tries free blocks
        that: calls(malloc) == 1 and steps(tiny_try) >= tries
        otherwise: Your calls of `malloc` number ${calls(malloc)}, and the blocks that they tried ${steps(tiny_try)}.
    hints:
      - Free neighbours become one block.
      - The search ends at the first block that is large enough.
    solution:
      steps:
        - {repeat: $tries, do: "free(b${2 * i})"}
        - malloc(1K)
      explain: >-
        With a thousand holes it would try a thousand. tinyalloc is fine for a small program with few
        blocks, and gets slower as a server runs on.
    mistakes:
      - when: calls(malloc) == 1 and calls(free) == tries
        say: Either neighbours were merged, or an early block was large enough. Leave gaps, and ask for more than a gap holds.
        steps:
          - {repeat: $tries, do: "free(b$i)"}
          - malloc(4K)
  - id: mimalloc
    title: mimalloc never shares
    machine: {cores: $cores, memory: 64M, heap: mimalloc, heap_size: 16M}
    prompt: |
      mimalloc needs no lock, since each core has [segments](term:segment) of its own, and in those a page of
      64K for each size. Make it take $cores segments and ${cores + extra} pages, for blocks of no more
      than ${16 * cores + 32 * extra} bytes in all.

      The menu above [the console](show:ui/console) chooses the core.
    allow: [malloc]
    most_calls: ${cores + extra}
    checks:
      - goal: The blocks have at most ${16 * cores + 32 * extra} bytes
        that: field(heap.bytes) <= 16 * cores + 32 * extra
        otherwise: They have ${field(heap.bytes)}.
        points: 0
      - goal: The heap has taken $cores segments
        that: steps(mi_add_segment) >= cores
        otherwise: It has taken ${steps(mi_add_segment)}.
      - goal: It has taken ${cores + extra} pages
        that: steps(mi_add_page) >= cores + extra
        otherwise: It has taken ${steps(mi_add_page)}.
    hints:
      - A core's first request takes a segment.
      - The smallest sizes are 16 and 32 bytes. Each needs its own page, on each core.
    solution:
      steps:
        - {repeat: $cores, core: $i, do: malloc(16)}
        - {repeat: $extra, core: $i, do: malloc(32)}
      explain: >-
        ${field(heap.bytes)} bytes have taken ${cores * 4M:size}. In return, the next few thousand requests
        of each core are served from a list that no other core touches.
    mistakes:
      - when: calls(malloc) > 1 and steps(mi_add_segment) == 1
        say: All of those ran on one core, which has room for them in one segment.
        steps: [malloc(16), malloc(32)]
