# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Huge pages
summary: Larger pages mean fewer faults. Why not always use them?
minutes: 15
params:
  size: 4M..8M by 2M
  dense: 4M..10M by 2M
  stops: 3..4
  stride: [2M, 4M]
  total: dense + stops * stride
  budget: dense + 1M
machine: {cores: 1}
view: {name: kernel, detail: phase, layers: [walk, frames]}
description: |
  An entry of the PD covers 2M. Usually it leads to a PT with 512 small pages. With its
  [PS bit](term:PS) set, it leads straight to 512 frames in a row: one [huge page](<term:huge page>).

  That means one fault, one entry and one place in the TLB, where there were 512 of each. Why not use
  them for everything?
steps:
  - do: small = mmap(NULL, 2M, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: touch(small, 2M)
    say: With small pages, filling 2M takes 512 faults.
  - do: big = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: madvise(big, ${size:size}, MADV_HUGEPAGE)
    say: Ask for huge pages here. It is only a wish, which the VMA notes.
  - do: touch(big, ${size:size})
    predict:
      ask: How many faults does it take to fill these ${size:size}?
      answer: change(faults())
      explain: >-
        One for each 2M, in place of ${size / 4K}. [The walk](show:layer/walk) ends a level early, and
        no PT is needed.
  - do: thin = mmap(NULL, 2M, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: madvise(thin, 2M, MADV_HUGEPAGE)
  - do: store(thin, 7)
    say: The same wish, but this mapping only ever holds one number.
    predict:
      ask: How much RAM do those 8 bytes take?
      answer: -change(free_bytes())
      unit: size
      explain: >-
        All of it had to be [found in one piece](show:probe/huge_take) and zeroed, while the program
        waited. Unused space inside an allocation is called **internal fragmentation**.
  - do: madvise(thin + 1M, 4K, MADV_DONTNEED)
    say: Give back one small page from the middle of the huge one.
    predict:
      ask: By how much does free RAM grow?
      choices:
        - text: By 2M
          when: change(free_bytes()) == 2M
          explain: The rest still holds our data.
        - text: By 4K
          when: change(free_bytes()) == 4K
          explain: That frame does go back. But how is the hole written down?
        - {text: Not at all, when: change(free_bytes()) == 0}
      explain: >-
        One entry cannot have a hole. The kernel [splits the page](show:probe/huge_split) into 512
        small ones, and their PT takes as much as we gave back.
takeaway: |
  Huge pages win where memory is used densely. Where it is used sparsely, they take up to 512 times the
  RAM. They also need 2M of frames in a row, which a machine that has run for long may no longer have.

  **This machine and your textbook.** On real hardware their greatest gain is fewer TLB misses. An
  emulator has a TLB of its own making, so hit rates cannot be measured here. Faults, tables and frames can.
tasks:
  - id: budget
    title: Fast and thrifty
    prompt: |
      A program fills the first ${dense:size} of `a`. In the rest it uses only $stops words: the first at
      `a + ${dense:size}`, and then one every ${stride:size}.

      Make those accesses, with `touch` and `store`. Use at most 20 page faults and ${budget:size} of RAM.
    setup: ["a = mmap(NULL, ${total:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"]
    allow: [madvise, touch, store]
    most_calls: 12
    checks:
      - goal: The dense part and the $stops words have frames
        that: resident(a, dense) == dense / 4K and all(resident(a + dense + k * stride) for k in range(stops))
        otherwise: >-
          ${resident(a, dense) * 4K:size} of the dense part have frames, and
          ${sum(resident(a + dense + k * stride) for k in range(stops))} of the words.
        points: 0
      - goal: It took at most 20 faults
        that: 0 < change(faults()) and change(faults()) <= 20
        otherwise: It took ${change(faults())}.
      - goal: It takes at most ${budget:size} of RAM
        that: 0 < -change(free_bytes()) and -change(free_bytes()) <= budget
        otherwise: It takes ${-change(free_bytes()):size}.
    hints:
      - One size of page misses the first limit, and the other misses the second.
      - "`madvise` takes any part of a mapping. Give the advice before the accesses."
    solution:
      steps:
        - madvise(a, ${dense:size}, MADV_HUGEPAGE)
        - touch(a, ${dense:size})
        - {repeat: $stops, do: "store(a + ${dense + i * stride:size}, 1)"}
      explain: >-
        That took ${change(faults())} faults and ${-change(free_bytes()):size}. Only the program knows
        which of its memory is dense, which is why the kernel takes advice.
    mistakes:
      - when: page_size(a + dense) == 2M
        say: Each lone word now holds a whole huge page. Advise only the dense part.
        steps:
          - madvise(a, ${total:size}, MADV_HUGEPAGE)
          - touch(a, ${dense:size})
          - {repeat: $stops, do: "store(a + ${dense + i * stride:size}, 1)"}
      - when: page_size(a) == 4K
        say: The dense part has small pages, with a fault for each. Advice that comes after the accesses is too late.
