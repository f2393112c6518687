# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Demand paging
summary: What happens at a page fault, and is it bad?
minutes: 15
params:
  pages: 4..6
  size: pages * 4K
  value: 11..99
  wanted: 5..8
machine: {cores: 2}
view: {name: basics, detail: basics}
description: |
  The processor looks up every address in the page table. If the [entry](term:entry) is empty, it
  stops the program in mid-instruction and calls the kernel. That is a
  [page fault](<term:page fault>).

  The name sounds like an accident, and sometimes it is one. The kernel decides by a single
  question: did the program ask for this address? **Step** takes you through a line one event at a
  time, which is worth doing for the first `load`.
steps:
  - do: a = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Map $pages pages. All their entries are empty.
  - do: load(a)
    say: Read a page that was never written.
    predict:
      ask: What does the program see?
      choices:
        - text: A crash, with SIGSEGV
          when: error() == SIGSEGV
          explain: There is a fault, but the address lies in a mapping, so the kernel mends it.
        - text: Whatever the frame held before
          when: error() == 0 and result() != 0
          explain: That could be someone's password, so the kernel wipes each frame first.
        - {text: A zero, when: error() == 0 and result() == 0}
      explain: >-
        The kernel [took the fault](show:probe/fault_begin), found the mapping,
        [zeroed a frame](show:probe/frame_zero) and [filled in the entry](show:probe/entry_install).
        Then the same instruction ran again, and never knew.
  - do: store(a + 8, $value)
    say: Write to the same page, 8 bytes further on.
  - do: touch(a, ${size:size})
    say: "`touch` writes to each page of a range, here all $pages."
    predict:
      ask: How many page faults does that take?
      answer: change(faults())
      explain: >-
        One for each page that had no frame. The first page had one already, and with a filled entry
        the processor needs no help from the kernel.
  - do: load(a - 4K)
    expect: SIGSEGV
    say: >-
      This fault begins in just the same way. But no mapping holds the address, so the kernel
      refuses. On Linux, that is the segmentation fault.
  - do: madvise(a, 4K, MADV_DONTNEED)
    say: Give the first page's frame back, and keep the mapping.
  - do: load(a + 8)
    say: This is where we stored $value.
    predict:
      ask: What does the program see now?
      choices:
        - text: The $value
          when: result() == value
          explain: That was in the frame, and the frame is gone.
        - text: A crash, with SIGSEGV
          when: error() == SIGSEGV
          explain: The entry is empty, but the mapping is still there.
        - {text: A zero, when: result() == 0}
      explain: The page is as it was after `mmap`, so it faults again and gets a fresh frame.
takeaway: |
  A fault inside a mapping is the normal way for a page to get its frame: paging *on demand*. Only
  a fault that no mapping permits is an error. On Linux, `/usr/bin/time -v ls` counts the harmless
  ones as minor page faults.

  **This machine and your textbook.** Linux answers a first *read* with one shared frame of zeros,
  and faults again at the first write. This kernel gives a page its own frame at once. It has no
  swap, so no fault here waits for a disk.
tasks:
  - id: refault
    title: Many faults, two pages
    prompt: |
      `a` has only two pages. Make them take exactly $wanted page faults, with none of them an
      error, and leave the value $value at the address `a`.
    setup: ["a = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"]
    allow: [load, store, touch, madvise]
    most_calls: 20
    checks:
      - goal: There were exactly $wanted page faults
        that: change(faults()) == wanted
        otherwise: The kernel counted ${change(faults())}.
        points: 2
      - goal: "`a` holds $value"
        that: word(a) == value
        otherwise: It does not. A page loses its contents with its frame, so store last.
      - goal: No call fails
        that: failures() == 0
        otherwise: One did. Undo it, or start over.
        points: 0
    hints:
      - A page faults only while it has no frame. Which line of the run took a frame away?
      - After `madvise(a, 8K, MADV_DONTNEED)`, both pages fault once more.
    solution:
      steps:
        - repeat: ${(wanted - 1) / 2}
          steps: ["touch(a, 8K)", "madvise(a, 8K, MADV_DONTNEED)"]
        - touch(a, ${(2 - wanted % 2) * 4K:size})
        - store(a, $value)
      explain: >-
        Allocators do this all day. They return frames with `MADV_DONTNEED`, and pay with a fault
        for each page that they use again.
    mistakes:
      - when: failures(SIGSEGV) > 0
        say: An access outside the mapping is a fault too, but it is the kind that is an error.
        steps: [{repeat: $wanted, do: "load(a - 4K)", expect: SIGSEGV}]
      - when: calls(madvise) == 0 and calls() > 2
        say: Only the first access to a page faults. Later ones find the entry, and the kernel never hears of them.
        steps: [{repeat: $wanted, do: "store(a, $value)"}]
