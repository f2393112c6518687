# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: VMAs and entries
summary: Why does the kernel keep two records of the same memory?
minutes: 15
params:
  pages: 4..6
  size: pages * 4K
  count: [5, 7]
  low: 0..count - 1
  hop: 2..count - 1
  mid: (low + hop) % count
  high: (low + 2 * hop) % count
  within: 8..4088 by 8
machine: {cores: 1}
view: {name: basics, detail: basics}
description: |
  The kernel's note about a mapping is called a [VMA](term:VMA), for virtual memory area. It says
  what the program *may* use: a start, a size and permissions. Only the kernel reads it.

  An [entry](term:entry) of the page table says where one page *is* right now. That is what the
  processor reads, and it has never heard of VMAs. Why keep both?
steps:
  - do: a = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: One VMA covers all $pages pages.
  - do: pte(a)
    expect: 0
    say: "`pte` reads a page's entry. This one is 0, though the page is ours."
  - do: pte(a - 4K)
    say: The page below is not ours at all.
    predict:
      ask: How does its entry differ?
      choices:
        - text: It is marked as forbidden
          when: result() != pte(a)
          explain: An empty entry has no room for a reason.
        - {text: It does not differ, when: result() == pte(a)}
      explain: >-
        Both are 0, and both would fault. Only the VMAs can tell a page that is *not yet* there from
        one that must never be.
  - do: store(a + 8K, 3)
    say: Use the third page first.
  - do: store(a, 1)
    say: Then the first.
  - do: store(a + 4K, 2)
    say: And last, the one between them.
    predict:
      ask: Where does its frame lie?
      choices:
        - text: Between the frames of its neighbours
          when: min(phys(a), phys(a + 8K)) < phys(a + 4K) and phys(a + 4K) < max(phys(a), phys(a + 8K))
          explain: No frame was set aside for it.
        - text: Above both
          when: phys(a + 4K) > max(phys(a), phys(a + 8K))
        - text: Below both
          when: phys(a + 4K) < min(phys(a), phys(a + 8K))
          explain: Another allocator might do that. This one happens to go upwards.
      explain: >-
        The three pages have the [frames](show:basics/frames) at `${phys(a):hex}`, `${phys(a + 4K):hex}`
        and `${phys(a + 8K):hex}`. A fault takes whichever frame is free next, whatever its address.
  - do: virt_to_phys(a + 4K + 0x18)
    say: Translate an address as the processor does. The frame comes from the entry, and the offset 0x18 stays.
takeaway: |
  | | VMA | Entry |
  |---|---|---|
  | Says | What may be used | Where it is now |
  | Covers | Any number of pages | One page |
  | Read by | The kernel, at a fault | The processor |
  | Made by | `mmap` | A fault |

  Neighbouring pages need not have neighbouring frames, and that is the point of paging: any free
  frame will do for any page. On Linux, `/proc/self/maps` lists the VMAs and `/proc/self/pagemap` the entries.
tasks:
  - id: shuffle
    title: Shuffle the frames
    prompt: |
      The pages of `a` are numbered from 0, so page 2 begins at `a + 2 * 4K`. Give just three of
      them a frame: page $low the lowest frame, page $mid the middle one and page $high the highest.
    setup: ["a = mmap(NULL, ${count * 4K:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"]
    allow: [store, load, madvise]
    most_calls: 12
    asks: {physical: "Which physical address does `a + $mid * 4K + ${within:hex}` then have?"}
    checks:
      - goal: Only the pages $low, $mid and $high have a frame
        that: resident(a, count * 4K) == 3 and resident(a + low * 4K) and resident(a + mid * 4K) and resident(a + high * 4K)
        otherwise: Others have one, or one of these has none.
      - goal: Their frames rise in that order
        that: 0 < phys(a + low * 4K) and phys(a + low * 4K) < phys(a + mid * 4K) and phys(a + mid * 4K) < phys(a + high * 4K)
        otherwise: >-
          They lie at `${phys(a + low * 4K):hex}`, `${phys(a + mid * 4K):hex}` and
          `${phys(a + high * 4K):hex}`, where 0 stands for none.
      - goal: You have translated the address
        that: resident(a + mid * 4K) and physical == phys(a + mid * 4K + within)
        otherwise: It is the start of page $mid's frame, plus the offset.
    hints:
      - In the run, what decided which page got the lowest frame?
      - The picture gives each frame's physical address. The offset in the frame is the offset in the page.
    solution:
      steps: ["store(a + $low * 4K, 1)", "store(a + $mid * 4K, 1)", "store(a + $high * 4K, 1)"]
      answers: {physical: phys(a + mid * 4K + within)}
      explain: The VMA is just as it was. All that you did is written in the entries.
    mistakes:
      - when: resident(a + mid * 4K) and physical == phys(a + mid * 4K)
        say: That is where the frame begins. The address lies ${within:hex} bytes into its page, and so into its frame.
        steps: ["store(a + $low * 4K, 1)", "store(a + $mid * 4K, 1)", "store(a + $high * 4K, 1)"]
        answers: {physical: phys(a + mid * 4K)}
      - when: resident(a, count * 4K) == 3 and (phys(a + low * 4K) > phys(a + mid * 4K) or phys(a + mid * 4K) > phys(a + high * 4K))
        say: Frames go out in the order of the faults, not of the addresses. Start over, and use page $low first.
        steps: ["store(a + $high * 4K, 1)", "store(a + $mid * 4K, 1)", "store(a + $low * 4K, 1)"]
