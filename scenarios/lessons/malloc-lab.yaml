# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Your own malloc
summary: Hand out 64K in pieces, and get all of it back.
minutes: 120
params:
  odd: 17..111 by 2
  small: 40..136 by 16
  count: 10..14
  third: 17K..20K by 256
  mark: 1000..9000 by 1000
machine: {cores: 2, memory: 32M}
view: {name: kernel, detail: phase, layers: [frames]}
description: |
  In this lab, `malloc` and `free` are yours. You get one region of 64K, and must keep track of which
  parts are free. The usual place for those records is the region itself: a free block has nothing else to hold.

  Lessons [7](lesson:07-first-fit), [14](lesson:14-malloc) and [21](lesson:21-heap-allocators) show what
  others do. The kernel calls these three functions, on one core at a time:

  | Function | Must |
  |---|---|
  | `app_heap_init(start, size)` | Take note of the region, whose start is aligned |
  | `app_malloc(size)` | Give a block at a multiple of 16, with room for `size` rounded up to 16, or else `NULL` |
  | `app_free(block)` | Make that block's memory available again |

  The kernel refuses a block that is misaligned, leaves the region or overlaps another, and says which. It
  makes `calloc`, `realloc` and `aligned_alloc` from your functions.
tasks:
  - id: malloc
    title: Find, split, free, merge
    machine: {heap: app, heap_size: 64K}
    prompt: |
      Fill in `malloc.c`. The starter suggests a list of free blocks, but any design that passes will do.

      1. `app_malloc` finds a free block that is large enough. A request for 0 bytes gets a block too.
      2. It splits off what it does not need. A block may cost 32 bytes more than its rounded size.
      3. `app_free` makes a block available again.
      4. It merges the block with free neighbours, on both sides.

      **Step** shows a test in [the Heap tab](show:system/heap), with your probes.
    starter: code/malloc.c
    tests:
      - goal: Blocks are aligned, lie apart and keep their contents
        points: 2
        steps:
          - {repeat: 4, steps: ["b$i = malloc(${odd + 9 * i})", "store(b$i, ${mark + i})"]}
          - {core: 1, do: none = malloc(0)}
          - {core: 1, do: malloc(1)}
          - {repeat: 4, do: load(b$i), expect: "${mark + i}", say: A block in use must not be written to.}
      - goal: A request that does not fit gives NULL, and does no harm
        steps:
          - malloc(40K)
          - {do: malloc(40K), expect: ENOMEM, say: Only 24K are left.}
          - {do: malloc(20K), say: This one still fits.}
          - malloc(2K)
      - goal: Small blocks lie close together
        steps: [{repeat: $count, do: malloc($small)}]
        checks:
          - that: heap_span() <= count * (small + 8 + 32)
            otherwise: $count blocks of $small bytes are spread over ${heap_span()} bytes.
      - goal: A freed block is used again, for smaller ones too
        points: 2
        steps:
          - a = malloc(48K)
          - malloc(12K)
          - free(a)
          - {repeat: 2, do: malloc($third), say: The 48K that were freed have room for two of these.}
      - goal: A freed block joins the free one before it
        steps:
          - &three {repeat: 3, do: b$i = malloc($third)}
          - free(b0)
          - free(b1)
          - &both {do: "malloc(${2 * third})", say: "`b0` and `b1` are free, and have room for this."}
      - goal: A freed block joins the free one after it
        steps: [*three, free(b1), free(b0), *both]
      - goal: A block between two free ones joins both
        hidden: true
        steps:
          - *three
          - free(b0)
          - {core: 1, do: free(b2)}
          - free(b1)
          - {do: malloc(63K), say: Nothing is in use.}
      - goal: Blocks keep their first and last words while others come and go
        hidden: true
        steps:
          - front = malloc(2K)
          - repeat: 6
            steps:
              - b$i = malloc(${small + 8 + 16 * i})
              - store(b$i, ${mark + i})
              - store(b$i + ${small + 16 * i}, ${mark - i})
          - {repeat: 3, do: "free(b${2 * i})"}
          # One fills its hole exactly, one leaves 16 bytes of it, and one 32.
          - {repeat: 3, steps: ["c$i = malloc(${small + 8 + 16 * i})", "store(c$i + ${small + 16 * i}, -1)"]}
          - {repeat: 3, do: free(c$i)}
          - repeat: 3
            steps:
              - {do: "load(b${2 * i + 1})", expect: "${mark + 2 * i + 1}"}
              - {do: "load(b${2 * i + 1} + ${small + 32 * i + 16})", expect: "${mark - 2 * i - 1}"}
              - free(b${2 * i + 1})
          - free(front)
          - {do: malloc(63K), say: Nothing is in use.}
    hints:
      - "Part 1: round the size up to 16, and add the header. Return the address *behind* the header."
      - "Part 2: write a new header where your block ends, and put that into the list in its place. What if nothing is left over?"
      - "Part 3: the header is at `(struct header*)block - 1`. Keep the list in the order of addresses."
      - "Part 4: two blocks are neighbours if one's address plus its size is the other's. Merge with the one above first."
    solution:
      code: code/malloc-solution.c
      explain: >-
        Both of your functions may walk the whole list, as tinyalloc's do. TLSF avoids that with a list for
        each size, and with a pointer in each header to the block below.
    mistakes:
      - say: A pointer that only rises is a correct allocator, and the fastest, until the program has asked for 64K in all.
        code: code/malloc-bump.c
