# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: munmap, splits and merges
summary: What becomes of a mapping when a part of it changes?
minutes: 15
params:
  pages: 9..12
  size: pages * 4K
  pieces: 6..9
  wide: 20..30
  left: 2..4
  bridge: 1..3
  right: 2..5
  edge: 2..4
  gap: left + bridge + right
machine: {cores: 1}
view: {name: kernel, detail: phase, layers: [bucket]}
description: |
  `free` takes back what `malloc` gave, whole. `munmap` is not like that: it takes any range of
  pages, however they came to be mapped.

  This is the Kernel view. [The strip](show:layer/bucket) shows the addresses in order. Below it are
  the kernel's two records of them: a tree of VMAs, and a tree of [free ranges](<term:free range>).
steps:
  - do: a = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: One VMA of $pages pages, cut from the top of one large free range.
  - do: munmap(a + 8K, 4K)
    say: Unmap only its third page.
    predict:
      ask: How many VMAs are there afterwards?
      answer: vmas()
      explain: >-
        A VMA is one start and one size, so it cannot have a hole. The kernel
        [splits it](show:probe/vma_split). Freeing memory has made it allocate a node.
  - do: mprotect(a + 20K, 4K, PROT_READ)
    say: Make one page in the middle of the upper piece read-only.
    predict:
      ask: How many VMAs are there now?
      answer: vmas()
      explain: A VMA also has just one set of permissions. The upper piece has become three.
  - do: munmap(a, 8K)
    say: Unmap the lowest piece. There is a free range on each side of it.
    predict:
      ask: There are 2 free ranges. How many are there afterwards?
      answer: holes()
      explain: >-
        The returned pages [merge](show:probe/range_merge_below) with both neighbours. Otherwise the
        kernel would overlook that a large mapping fits across all three.
  - do: munmap(a, ${size:size})
    say: Unmap the whole of the first range, although a part of it is gone already.
    predict:
      ask: What happens?
      choices:
        - text: It fails with EINVAL, like a double `free`
          when: error() == EINVAL
          explain: The kernel does not remember that `a` was ever one mapping.
        - text: It removes the first VMA that it finds
          when: error() == 0 and vmas() > 0
          explain: It is about the range, and not about one VMA.
        - {text: It removes all three VMAs, when: error() == 0 and vmas() == 0}
      explain: "`munmap` means “let nothing be mapped here”. Pages that are free already are fine."
takeaway: |
  One `mmap` can end up as many VMAs, and one `munmap` can remove many. A second `munmap` of the
  same range is no error, which is what makes it dangerous: by then the range may be someone else's.

  **This machine and your textbook.** Free ranges always merge here, but VMAs never do. Linux joins
  neighbouring VMAs that are alike, and by default allows a process 65,530 of them.
tasks:
  - id: splinter
    title: Splinter a mapping
    prompt: |
      `a` is one VMA of $wide pages. Turn it into exactly $pieces VMAs, in no more than
      ${pieces / 2} calls. Every page must stay mapped.
    setup: ["a = mmap(NULL, ${wide * 4K:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"]
    allow: [mprotect, munmap]
    most_calls: ${pieces / 2}
    checks:
      - goal: There are exactly $pieces VMAs
        that: vmas() == pieces
        otherwise: There are ${vmas()}.
        points: 2
      - goal: All $wide pages are still mapped
        that: mapped(a, wide * 4K) == wide * 4K
        otherwise: Only ${mapped(a, wide * 4K) / 4K} are.
        points: 0
    hints:
      - A change in the middle of a VMA adds two. One that reaches to its end adds one.
      - Leave a page between the ranges that you change, as with `a + 4K` and `a + 12K`.
    solution:
      steps:
        - {repeat: "${pieces / 2}", do: "mprotect(a + ${(2 * i + pieces % 2) * 4K:size}, 4K, PROT_READ)"}
      explain: Garbage collectors that watch for writes with `mprotect` splinter their heaps in just this way.
    mistakes:
      - when: calls(munmap) > 0
        say: "`munmap` splits a VMA too, but the pages are gone. Which other call splits one?"
        steps: ["munmap(a + 4K, 4K)"]
      - when: calls() == pieces / 2 and vmas() < pieces
        say: Some of your ranges touch each other or an end of `a`, so they share a cut. Spread them out.
        steps: [{repeat: "${pieces / 2}", do: "mprotect(a + ${i * 4K:size}, 4K, PROT_READ)"}]
  - id: join
    title: Join two holes
    prompt: |
      Two holes have been cut into `a`. With one call, make them a single free range of exactly
      ${gap * 4K:size}.
    setup:
      - a = mmap(NULL, ${(gap + 2 * edge) * 4K:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      - munmap(a + ${edge * 4K:size}, ${left * 4K:size})
      - munmap(a + ${(edge + left + bridge) * 4K:size}, ${right * 4K:size})
    allow: [munmap]
    most_calls: 1
    checks:
      - goal: The two holes are one free range of ${gap * 4K:size}
        that: unused(a + edge * 4K, gap * 4K) == gap * 4K and mapped_bytes() == 2 * edge * 4K
        otherwise: Within `a`, ${unused(a, (gap + 2 * edge) * 4K):size} are free, and there are ${vmas()} VMAs.
    hints:
      - Click the VMA between the holes in [the strip](show:layer/bucket), to see its start and size.
      - The range may also cover pages that are free already.
    solution:
      steps: ["munmap(a + ${(edge + left) * 4K:size}, ${bridge * 4K:size})"]
      explain: You returned one range, and the tree of free ranges got *smaller* by a node.
    mistakes:
      - when: mapped_bytes() < 2 * edge * 4K or mapped(a, edge * 4K) < edge * 4K
        say: That also took pages from the outer VMAs. Only the one between the holes has to go.
        steps: ["munmap(a, ${gap * 4K:size})"]
