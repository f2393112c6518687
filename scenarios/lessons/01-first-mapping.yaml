# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: A first mapping
summary: mmap hands out addresses, and no RAM.
minutes: 15
params:
  pages: 5..12
  size: pages * 4K
  big: 300M..900M by 1M
  used: 3..6
machine: {cores: 2}
view: {name: basics, detail: basics}
description: |
  A program that needs memory asks the kernel with `mmap`. We ask for $pages pages, which is
  ${size:size}. Keep an eye on [the frames](show:basics/frames), which are the machine's RAM.
steps:
  - do: a = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: The kernel finds [a free range of addresses](show:address/a), and notes it down.
    predict:
      ask: How many of the $pages pages have a frame when `mmap` returns?
      answer: resident(a, size)
      explain: "`mmap` gave out ${change(mapped_bytes()):size} of addresses, and no more."
  - do: store(a, 7)
    say: The first write finds no frame, and the kernel fetches one.
  - do: load(a - 4K)
    expect: SIGSEGV
    predict:
      ask: What does reading the page just below the mapping do?
      choices:
        - {text: It gives 0, when: error() == 0, explain: That is what a page of the mapping gives.}
        - {text: It fails with SIGSEGV, when: error() == SIGSEGV}
      explain: Nobody asked for that address.
takeaway: A mapping is a promise. RAM is spent page by page, as it is used.
tasks:
  - id: sparse
    title: More than the machine has
    prompt: |
      This machine has 256M of RAM. Map ${big:size} as `p`, and give exactly $used pages a frame.
    allow: [mmap, munmap, store, load]
    most_calls: 12
    names: [p]
    asks: {pages_mapped: How many pages does your mapping have?}
    checks:
      - goal: "`p` is a mapping of ${big:size}"
        that: vma_start(p) == p and vma_size(p) == big
        otherwise: It has ${vma_size(p):size}.
      - goal: Exactly $used of its pages have a frame
        that: resident(p, big) == used
        otherwise: ${resident(p, big)} have one.
        points: 2
      - {goal: You have counted its pages, that: pages_mapped == big / 4K}
    hints:
      - Begin with `p = mmap(NULL, ${big:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)`.
      - A page is 4K, so `store(p + 4K, 1)` writes to the second.
    solution:
      steps:
        - p = mmap(NULL, ${big:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
        - {repeat: $used, do: "store(p + ${i * 4K:size}, 1)"}
      answers: {pages_mapped: big / 4K}
      explain: You have ${big:size} of addresses for ${used * 4K:size} of RAM.
    mistakes:
      - when: resident(p, big) == 1 and calls(store) > 1
        say: All your stores went to one page. Addresses count bytes, so pages lie 4096 apart.
        steps:
          - p = mmap(NULL, ${big:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - {repeat: $used, do: "store(p + ${i * 8}, 1)"}
