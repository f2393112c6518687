# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: The four-level walk
summary: How is an address translated, and what does that cost?
minutes: 20
params:
  top: 3..60
  upper: 1..511
  middle: 1..511
  lower: 1..511
  within: 8..4088 by 8
  address: top << 39 | upper << 30 | middle << 21 | lower << 12 | within
  used: 4..5
  spare: 1..2
  tables: 2 * used - 1 - spare
machine: {cores: 1}
view: {name: kernel, detail: phase, layers: [walk, frames]}
description: |
  An address has 48 bits, so there are 2³⁶ pages. One flat array with an 8-byte entry for each would
  take 512G, nearly all of it empty.

  So the table is a tree of four levels. Each node is a frame with 512 entries, and
  [the address](show:layer/walk) is read as four indices of 9 bits and an offset of 12. A subtree
  with nothing in it is simply left out.

  | Table | One entry covers |
  |---|---|
  | PML4, the root | 512G |
  | PDPT | 1G |
  | PD | 2M |
  | PT | 4K |
steps:
  - do: a = mmap(NULL, 2G, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Map 2G, far from anything else. Only the root table exists.
  - do: store(a, 1)
    say: Write 8 bytes.
    predict:
      ask: How many frames does this store take, for the page and for tables together?
      answer: (change(page_table_bytes()) / 4K) + change(resident(a))
      explain: >-
        One for the page, and ${change(page_table_bytes()) / 4K} for [new tables](show:probe/table_add):
        a PDPT, a PD and a PT. The way to the page costs three times as much as the page.
  - do: store(a + 4K, 2)
    say: The next page differs only in its last index. It needs one new entry, in the same PT.
  - do: store(a + 2M, 3)
    say: This one is 512 pages further on.
    predict:
      ask: How many new tables does it need?
      answer: change(page_table_bytes()) / 4K
      explain: A PT covers 2M, so this page needs a PT of its own. It shares the PD and the PDPT.
  - do: store(a + 1G, 4)
    predict:
      ask: And how many does this one need?
      answer: change(page_table_bytes()) / 4K
      explain: >-
        A PD and a PT. Our four pages now hang on ${page_table_bytes() / 4K} tables. See them as
        [a tree](show:mode/table).
takeaway: |
  The page table costs RAM by how *scattered* the used pages are. Packed together, 512 pages share
  one PT, which is 0.2% on top. Spread out, each page can cost more in tables than it holds.

  It costs time too: four reads of memory before the one that the program wanted. The cache that
  spares most of them is the subject of [lesson 13](lesson:13-tlb-shootdown).
tasks:
  - id: indices
    title: Be the MMU
    prompt: |
      Cut the address `${address:hex}` into its five parts. The console does arithmetic, with `>>`
      and `&` as in C.
    asks:
      pml4: The index into the PML4
      pdpt: The index into the PDPT
      pd: The index into the PD
      pt: The index into the PT
      offset: The offset in the page
    checks:
      - {goal: The two upper indices, that: pml4 == top and pdpt == upper, otherwise: They are bits 47 to 39 and 38 to 30.}
      - {goal: The two lower indices, that: pd == middle and pt == lower, otherwise: They are bits 29 to 21 and 20 to 12.}
      - {goal: The offset, that: offset == within, otherwise: "It is bits 11 to 0, the last three hex digits."}
    hints:
      - Nine bits do not line up with hex digits. Shift the unwanted low bits out, and mask with 511.
      - The PD's index is `${address:hex} >> 21 & 511`.
    solution:
      answers: {pml4: top, pdpt: upper, pd: middle, pt: lower, offset: within}
      explain: The offset is never translated. It is the same in the page and in its frame. Here is [your address's walk](show:address/${address:hex}).
    mistakes:
      - when: max(pml4, pdpt, pd, pt) > 511
        say: A table has 512 entries, so no index is above 511. After the shift, mask with `& 511`.
        answers: {pml4: address >> 39, pdpt: address >> 30, pd: address >> 21, pt: address >> 12, offset: within}
      - when: pml4 == lower and pt == top and top != lower
        say: You have the levels upside down. The walk begins at the PML4, with the highest bits.
  - id: scatter
    title: Expensive pages
    prompt: |
      `a` has 8G, begins at a multiple of 1G, and only its first page has been used. Use exactly
      $used more of its pages, chosen so that they need exactly $tables new tables.
    setup: ["a = mmap(NULL, 8G, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)", "store(a, 1)"]
    allow: [store, load]
    most_calls: 10
    checks:
      - goal: $used more pages have a frame
        that: change(resident(a, 8G)) == used
        otherwise: The count is ${change(resident(a, 8G))}.
      - goal: They needed $tables new tables
        that: change(page_table_bytes()) == tables * 4K
        otherwise: They needed ${change(page_table_bytes()) / 4K}.
        points: 2
    hints:
      - A page costs 0, 1 or 2 tables here, by how far it lies from all the pages that are in use.
      - A page in a fresh gigabyte needs a PD and a PT. One in a fresh 2M of a used gigabyte needs only a PT.
    solution:
      steps:
        - {repeat: "${tables - used}", do: "store(a + ${i + 1}G, 1)"}
        - {repeat: "${2 * used - tables}", do: "store(a + ${2 * i + 2}M, 1)"}
      explain: Your ${used * 4K:size} of data hang on ${tables * 4K:size} of new tables.
    mistakes:
      - when: change(resident(a, 8G)) > 0 and change(page_table_bytes()) == 0
        say: These pages all fit into the PT that was there. It covers the first 2M, so go further.
        steps: [{repeat: $used, do: "store(a + ${4 * i + 4}K, 1)"}]
      - when: change(page_table_bytes()) > tables * 4K
        say: Too many tables. Each fresh gigabyte costs two, so bring some of the pages closer.
        steps: [{repeat: $used, do: "store(a + ${i + 1}G, 1)"}]
