# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: A first mapping
summary: What does a program get when it asks for memory?
minutes: 10
params:
  pages: 4..6
  size: pages * 4K
  vast: 4G..9G by 1G
  big: 300M..900M by 1M
  used: 3..6
machine: {cores: 2}
view: {name: basics, detail: basics}
description: |
  A program never names a byte of RAM. It uses *virtual* addresses, which come in
  [pages](show:basics/pages) of 4096 bytes, or 4K. RAM comes in [frames](show:basics/frames) of the
  same size, and a [page table](show:basics/table) says which page has which frame.

  A program that needs memory asks the kernel with `mmap`. What does it get? The picture shows a
  real kernel, which runs each line below when you say so.
steps:
  - do: a = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: >-
      Ask for ${size:size}, which is $pages pages. `NULL` lets the kernel choose where. The rest
      says: readable and writable, our own, and with no file behind it.
    predict:
      ask: How many of the $pages pages have a frame when `mmap` returns?
      answer: resident(a, size)
      explain: >-
        The kernel found [unused addresses](show:address/a) and noted that they are ours. That note
        is the [mapping](term:mapping), and it is all that `mmap` makes.
  - do: store(a + 4K, 7)
    say: Write a 7 into the second page. Addresses count bytes, so it begins at `a + 4K`.
    predict:
      ask: How many of the $pages pages have a frame after this?
      answer: resident(a, size)
      explain: >-
        The kernel fetched [a frame](<show:frame/a + 4K>) for the page that we used, at the moment
        that we used it. The other ${pages - 1} are still only a promise.
  - do: load(a + 4K)
    expect: 7
    say: It reads back like any memory. The program cannot tell that the frame came late.
  - do: b = mmap(NULL, ${vast:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: This machine has 256M of RAM. Ask for ${vast:size}.
    predict:
      ask: What happens?
      choices:
        - text: It fails, for lack of RAM
          when: error() == ENOMEM
          explain: It would, if `mmap` handed out RAM.
        - text: It succeeds, and takes the RAM that is left
          when: error() == 0 and change(free_bytes()) < 0
          explain: No page of it has been used, so none needs a frame.
        - text: It succeeds, and takes no RAM
          when: error() == 0 and change(free_bytes()) == 0
      explain: >-
        A note about ${vast:size} is no longer than one about ${size:size}. The machine has
        as many free frames as before.
takeaway: |
  `mmap` hands out addresses. RAM is spent later, a page at a time, on the pages that are used.
  That is why `top` shows two sizes for a program: VIRT for its addresses, and RES for its RAM.

  **This machine and your textbook.** This kernel is a *unikernel*: it runs one program, in one
  address space, and has no `fork`. Linux keeps one such space for each process. By default it also
  refuses a single writable mapping that is larger than its RAM and swap together.
tasks:
  - id: sparse
    title: More than the machine has
    prompt: |
      This fresh machine has 256M of RAM too. Map ${big:size} under the name `p`, and get exactly
      $used of its pages a frame.

      Type your calls into [the console](show:ui/console). Tab completes a word, and ↑ brings back
      an earlier line.
    allow: [mmap, munmap, store, load]
    most_calls: 15
    names: [p]
    asks: {pages_mapped: "How many pages does `p` have, with or without a frame?"}
    checks:
      - goal: "`p` is a mapping of ${big:size}"
        that: vma_start(p) == p and vma_size(p) == big
        otherwise: The mapping at `p` has ${vma_size(p):size}.
      - goal: Exactly $used of its pages have a frame
        that: vma_size(p) == big and resident(p, big) == used
        otherwise: Of the ${big:size} from `p` on, the pages with a frame number ${resident(p, big)}.
        points: 2
      - goal: You have counted its pages
        that: pages_mapped == big / 4K
        otherwise: That many pages would be ${pages_mapped * 4K:size}.
    hints:
      - Begin with `p = mmap(NULL, ${big:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)`.
      - A page is 4K, so `store(p + 4K, 1)` writes to the second page and `store(p + 8K, 1)` to the third.
      - The console also does arithmetic. Try `${big:size} / 4K`.
    solution:
      steps:
        - p = mmap(NULL, ${big:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
        - {repeat: $used, do: "store(p + ${i * 4K:size}, 1)"}
      answers: {pages_mapped: big / 4K}
      explain: You hold ${big:size} of addresses, and their contents take ${used * 4K:size} of RAM.
    mistakes:
      - when: resident(p, big) == 1 and calls(store) > 1
        say: All your stores went to one page. Addresses count bytes, so pages lie 4096 apart.
        steps:
          - p = mmap(NULL, ${big:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - {repeat: $used, do: "store(p + ${i * 8}, 1)"}
      - when: vma_size(p) == big and resident(p, big) == 0
        say: "`mmap` alone gives no page a frame. A page gets one when you `store` to it."
        steps: ["p = mmap(NULL, ${big:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"]
