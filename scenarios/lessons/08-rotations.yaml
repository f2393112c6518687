# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Why the trees rotate
summary: How does a fault find its VMA among thousands?
minutes: 15
params:
  more: 37..57 by 2
  count: more + 3
  slot: 8K..64K by 8K
  base: 0x2000_0000_0000 + 16M..0x2000_0000_0000 + 512M by 16M
machine: {cores: 1}
view: {name: kernel, detail: step, layers: [bucket]}
description: |
  Every page fault must find its VMA, perhaps among thousands. So the VMAs hang in a binary search
  tree: lower addresses to the left, higher ones to the right. A lookup costs one comparison for each
  level.

  But each new mapping lies just below the last. In a plain search tree, each would become the left
  child of the one before, and the tree would be a list. A [red-black tree](<term:red-black tree>)
  prevents that with two rules:

  1. A red node has no red child.
  2. Every path down from the root meets equally many black nodes.
steps:
  - do: a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: The first VMA is the root, which is black.
  - do: b = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: A new node is red, so that rule 2 still holds. This one goes left of `a`.
  - do: c = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: This one goes left of `b`. Red below red breaks rule 1.
    predict:
      ask: Which VMA is the root when the call returns?
      choices:
        - text: "`a`"
          when: root(0) == a
          explain: Then the tree would be a chain, and no colouring of a chain of three keeps both rules.
        - {text: "`b`", when: root(0) == b}
        - text: "`c`"
          when: root(0) == c
          explain: It has the lowest address, so both others would be on its right.
      explain: >-
        A [rotation](show:probe/tree_rotate) lifts `b` and lets `a` down. It changes a few pointers,
        and keeps the order from left to right.
  - repeat: $more
    do: m$i = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    predict:
      ask: >-
        $more more follow, each below the last. As a list, the $count VMAs would have $count levels.
        How many will this tree have?
      choices:
        - text: 6, the fewest that can hold them
          when: height(0) == 6
          explain: Keeping a tree perfect would take far more moves. The rules settle for less.
        - {text: 7 to 12, when: 7 <= height(0) and height(0) <= 12}
        - text: More than 12
          when: height(0) > 12
          explain: By the two rules, no path is more than twice as long as another.
      explain: >-
        It has ${height(0)}, for the price of ${change(rotations())} rotations. [Its shape](show:mode/shape) shows how
        it leans to the left, where the new nodes came in.
  - do: load(m${more - 1})
    say: A fault on the newest VMA, at the far left, must [go all the way down](show:probe/tree_visit).
takeaway: |
  A search tree is not fast by itself: its shape comes from the order of insertion, and `mmap`'s
  order is the worst there is. A red-black tree pays a little at each insertion, with two rotations at
  most. For that, *n* nodes never need more than 2 log₂(*n* + 1) levels.

  **This machine and your textbook.** Linux kept its VMAs in a red-black tree until version 6.1. It
  now has a B-tree, the maple tree.
tasks:
  - id: perfect
    title: A perfect tree
    prompt: |
      Seven VMAs fit into three levels, but only if they arrive in a good order. Map the seven slots
      numbered 1 to 7, so that the tree of VMAs has three levels.

      This line maps slot 1. Bring it back with ↑, and change the number:

      ```
      mmap(base + 1 * slot, slot, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
      ```
    setup: ["base = ${base:hex}", "slot = ${slot:size}"]
    allow: [mmap]
    most_calls: 7
    checks:
      - goal: Each of the seven slots is a VMA
        that: all(vma_start(base + (k + 1) * slot) == base + (k + 1) * slot and vma_size(base + (k + 1) * slot) == slot for k in range(7))
        otherwise: There are ${vmas(base + slot, 7 * slot)} VMAs in the slots, with ${mapped(base + slot, 7 * slot):size} of their ${7 * slot:size}.
      - goal: The tree has three levels
        that: vmas(base + slot, 7 * slot) == 7 and height(0) == 3
        otherwise: It has ${vmas()} VMAs on ${height(0)} levels.
        points: 2
    hints:
      - Draw the tree that you want. Which slot is its root?
      - Insert it level by level, and no rotation is ever needed.
    solution:
      steps:
        - mmap(base + 4 * slot, slot, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
        - {repeat: 2, do: "mmap(base + ${4 * i + 2} * slot, slot, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)"}
        - {repeat: 4, do: "mmap(base + ${2 * i + 1} * slot, slot, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)"}
      explain: In this order even a plain search tree would be perfect. Rotations are for when nobody plans.
    mistakes:
      - when: vmas() == 7 and height(0) > 3 and root(0) != base + 4 * slot
        say: >-
          Slot ${(root(0) - base) / slot} is the root, so one side has more than three nodes and needs a
          third level. Rotations keep a tree good enough, and not perfect.
        steps: [{repeat: 7, do: "mmap(base + ${i + 1} * slot, slot, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)"}]
