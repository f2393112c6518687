# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Frames and LLFree
summary: Who chooses a page's frame, and how?
minutes: 15
params:
  pages: 4..5
  first: 0..pages - 1
  hop: 1..pages - 1
  second: (first + hop) % pages
machine: {cores: 4}
view: {name: kernel, detail: phase, layers: [walk, frames]}
description: |
  So far the kernel has searched for *addresses*. RAM has an allocator of its own, called
  [LLFree](term:LLFree). It keeps one bit for each [frame](show:layer/frames), and counters above the
  bits, so that a search can skip what is full:

  | Level | Covers |
  |---|---|
  | A bit | 1 frame |
  | A child | 512 frames, or 2M |
  | A tree | 8 children, or 16M |

  Frames are needed at every fault, on every core. So there is no lock: each core *reserves* a tree,
  and takes frames from it by compare-and-swap.
steps:
  - do: a = mmap(NULL, 64M, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Map a quarter as much as the machine has RAM.
    predict:
      ask: How many times does this call ask LLFree for frames?
      answer: steps(frames_get)
      explain: Finding an address is work on trees of ranges. No frame is chosen, or even set aside.
  - do: store(a, 1)
    say: >-
      The first fault needs four frames: three tables and the page. Core 0
      [reserves a tree](show:probe/tree_reserve), and [sets a bit](show:probe/row_set) for each.
  - do: store(a + 32M, 2)
    say: Core 0 uses a page that lies 32M away.
  - core: 1
    do: store(a + 4K, 3)
    say: Core 1 uses the page right beside the first.
    predict:
      ask: Which of these two got the frame that is nearer to the first page's?
      choices:
        - text: The neighbour, `a + 4K`
          when: abs(phys(a + 4K) - phys(a)) < abs(phys(a + 32M) - phys(a))
          explain: LLFree is never told the address.
        - {text: "The distant one, `a + 32M`", when: abs(phys(a + 4K) - phys(a)) > abs(phys(a + 32M) - phys(a))}
      explain: >-
        Core 0's two pages have the frames at [${phys(a):hex}](show:frame/${phys(a):hex}) and
        [${phys(a + 32M):hex}](<show:frame/${phys(a + 32M):hex}>), both in tree ${frame_tree(phys(a))}.
        Core 1 reserved tree ${frame_tree(phys(a + 4K))}, and took
        [${phys(a + 4K):hex}](<show:frame/${phys(a + 4K):hex}>).
  - core: 2
    do: munmap(a, 64M)
    say: Any core may free any frame. It [clears the bit](show:probe/row_clear), and adds one to the counters above it.
takeaway: |
  There are two allocators. One finds addresses, during `mmap`. The other finds frames, during a
  fault, for whichever core faults. The page table is the only link between them.

  Both use the same trick against contention, which is to give each core a part of its own:
  superblocks there, trees here.

  **This machine and your textbook.** Linux uses a buddy allocator under a lock, with a cache of free
  frames for each core in front of it.
tasks:
  - id: trees
    title: Choose the trees
    prompt: |
      Give all $pages pages of `a` a frame. The pages $first and $second, counted from 0, must have
      theirs in the same LLFree tree. Each of the others must have a tree to itself.

      The menu above [the console](show:ui/console) chooses the core that runs a line.
    setup: ["a = mmap(NULL, ${pages * 4K:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"]
    allow: [store, load, madvise]
    most_calls: 15
    asks: {shared: "Which tree do the pages $first and $second share? The first tree is 0."}
    checks:
      - goal: Every page has a frame, and they lie in ${pages - 1} trees
        that: >-
          resident(a, pages * 4K) == pages and
          sum(sum(frame_tree(phys(a + j * 4K)) == frame_tree(phys(a + k * 4K)) for k in range(pages)) for j in range(pages)) == pages + 2
        otherwise: Of the $pages pages, ${resident(a, pages * 4K)} have a frame. Exactly two may share a tree.
        points: 2
      - goal: The pages $first and $second share one, and you have named it
        that: resident(a + first * 4K) and resident(a + second * 4K) and frame_tree(phys(a + first * 4K)) == shared and frame_tree(phys(a + second * 4K)) == shared
        otherwise: Their physical addresses are `${phys(a + first * 4K):hex}` and `${phys(a + second * 4K):hex}`. A tree covers 16M.
    hints:
      - You cannot choose a frame. What can you choose that decides the tree?
      - Store to the pages $first and $second on one core, and to each of the others on a core of its own.
    solution:
      steps:
        - store(a + $second * 4K, 1)
        - store(a + $first * 4K, 1)
        - {repeat: "${hop - 1}", core: "${i + 1}", do: "store(a + ${(first + 1 + i) % pages} * 4K, 1)"}
        - {repeat: "${pages - hop - 1}", core: "${hop + i}", do: "store(a + ${(second + 1 + i) % pages} * 4K, 1)"}
      answers: {shared: frame_tree(phys(a + first * 4K))}
      explain: >-
        Linux does the like on a machine with several memory controllers: a page goes near the core
        that touches it first. Programs there take care which thread fills their arrays.
    mistakes:
      - when: resident(a, pages * 4K) == pages and all(frame_tree(phys(a + k * 4K)) == frame_tree(phys(a)) for k in range(pages))
        say: One core took all the faults, so all frames came from its tree. Start over, and use several cores.
        steps: [{repeat: $pages, do: "store(a + $i * 4K, 1)"}]
