# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Copy-on-write
summary: Copy a range in no time, and pay only for the pages that change.
minutes: 120
params:
  pages: 4..9
  size: pages * 4K
  page: 1..pages - 1
  at: page * 4K
  base: 100..900 by 100
machine: {cores: 3, memory: 64M}
view: {name: kernel, detail: phase, layers: [walk, frames]}
description: |
  `fork` seems to copy a whole process in an instant. It copies nothing: both sides get entries for the
  *same* frames, with the write bit off. The first write to a page faults, and only then is that one page
  copied.

  A unikernel has no `fork`, but a program can build the same trick between two ranges. Databases do, to
  take snapshots. You will need what lessons [5](lesson:05-protection), [13](lesson:13-tlb-shootdown)
  and [15](lesson:15-mmap-by-hand) showed, and these functions of `pagewalk.h`:

  | Function | Does |
  |---|---|
  | `pte(page)`, `set_pte(page, entry)` | Reads and writes an entry: `PTE_PRESENT`, `PTE_WRITABLE`, and the frame in `PTE_FRAME` |
  | `frames_alloc(0)` | Gives a frame, by an address that you can write to |
  | `virt_to_phys(p)`, `phys_to_virt(frame)` | Go between such an address and a physical one |
  | `flush_tlb_all()` | Flushes every core's TLB |
  | `vma_lock(p)`, `write_lock(l)`, `unlock(l)` | A lock. `set_pte` works under it, and `page_fault` does not |
tasks:
  - id: cow
    title: Share, copy, drop
    prompt: |
      Fill in the three parts of `cow.c`. The source is a private, writable mapping of small pages, and
      some of them may have no frame yet.

      1. `cow_copy` makes both ranges share their frames.
      2. `on_fault` gives a page that is written a frame of its own, unless it is the only user of its frame by now.
      3. `cow_drop` removes the copy, and loses no frame.

      The machine has three cores, and all of them use both ranges.
    starter: code/cow.c
    tests:
      - goal: The copy has the same contents, in the same frames
        points: 2
        steps:
          - &map a = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - &fill {repeat: $pages, do: "store(a + ${i * 4K} + 4088, ${base + i})"}
          - &copy b = cow_copy(a, ${size:size})
          - {repeat: $pages, do: "load(b + ${i * 4K} + 4088)", expect: "${base + i}", say: The copy must hold what the original holds.}
        checks:
          - that: a != b and all(phys(a + k * 4K) == phys(b + k * 4K) for k in range(pages))
            otherwise: A page that was only read has a frame of its own. Share the frames.
      - goal: A write to either range copies that page, and no other
        points: 2
        steps:
          - *map
          - *fill
          - *copy
          - store(b + $at, 1)
          - {do: "load(a + $at)", expect: 0, say: The write to the copy shows in the original.}
          - {do: "load(b + $at + 4088)", expect: "${base + page}", say: The rest of the page must be copied too.}
          - store(a, 2)
          - {do: load(b), expect: 0, say: The write to the original shows in the copy.}
          - {do: load(a), expect: 2}
        checks:
          - that: sum(phys(a + k * 4K) == phys(b + k * 4K) for k in range(pages)) == pages - 2
            otherwise: Two pages were written, so the other ${pages - 2} should still be shared.
      - goal: The last user of a frame keeps it
        steps:
          - *map
          - *fill
          - frame = virt_to_phys(a + $at)
          - *copy
          - store(a + $at, 1)
          - store(b + $at, 2)
          - {do: "load(a + $at)", expect: 1}
        checks:
          - that: phys(b + at) == frame
            otherwise: Both sides have written, and neither has the first frame. The second writer need not copy.
      - goal: Pages without a frame stay so until they are used
        steps:
          - *map
          - store(a, $base)
          - *copy
          - store(b + $at, 1)
          - {do: load(b), expect: $base}
        checks:
          - that: resident(a, size) == 1 and resident(b, size) == 2
            otherwise: The original has ${resident(a, size)} pages with a frame and the copy ${resident(b, size)}, where 1 and 2 will do.
      - goal: Dropping the copy frees its frames, and spares the original's
        points: 2
        steps:
          - *map
          - *fill
          - free_before = stat_free_phys_mem()
          - *copy
          - {do: load(b + 4088), expect: $base}
          - store(b + $at, 1)
          - store(a, 2)
          - cow_drop()
          - {do: stat_free_phys_mem(), expect: free_before, say: Free RAM should be as it was before the copy.}
          - {do: load(b), expect: SIGSEGV}
          - {repeat: $pages, do: "store(a + ${i * 4K}, 3)", say: The original must be writable again.}
          - {repeat: $pages, do: "load(a + ${i * 4K} + 4088)", expect: "${base + i}"}
      - goal: No other core can write to a shared frame
        hidden: true
        steps:
          - *map
          - *fill
          - {core: 1, do: "store(a, 1)"}
          - *copy
        checks:
          - {that: "phys(a) == phys(b) and not cached(a, 1)", otherwise: Core 1 may still write to a shared frame.}
      - goal: No other core keeps an old translation
        hidden: true
        steps:
          - *map
          - *fill
          - *copy
          - {core: 2, do: "load(b + $at + 4088)", expect: "${base + page}"}
          - store(b + $at, 2)
        checks:
          - {that: "not cached(b + at, 2)", otherwise: Core 2 may still read the frame that the page had before it was copied.}
      - goal: Two cores write to a shared page at once
        hidden: true
        steps:
          - *map
          - *fill
          - *copy
          - free_before = stat_free_phys_mem()
          - together:
              - {core: 1, do: "store(a + $at, 1)"}
              - {core: 2, do: "store(b + $at, 2)"}
            schedule: [{core: 1, until: frames_lend}, {core: 2}, {core: 1}]
          - {do: "load(a + $at)", expect: 1}
          - {do: "load(b + $at)", expect: 2}
          - {do: "load(b + $at + 4088)", expect: "${base + page}"}
          - {do: stat_free_phys_mem(), expect: free_before - 4K, say: Exactly one of the two should copy the page.}
    hints:
      - "Part 1: for each present page, write the same entry, without `PTE_WRITABLE`, into both ranges."
      - "Part 2: a page is still shared if its twin's entry names the same frame. You need no counters."
      - "Part 3: clear the entries of the shared pages first, so that `munmap` does not find them."
      - After each change to an entry, ask what another core's TLB may still say. And what if two cores are in `on_fault` at once?
    solution:
      code: code/cow-solution.c
      explain: >-
        A kernel with `fork` counts the users of each frame, since a frame can then have many. The rest is
        what you wrote.
    mistakes:
      - say: A copy that is made at once has the right contents, but takes all the time and RAM that the trick saves.
        code: code/cow-eager.c
