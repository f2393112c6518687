# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Racing for a superblock
summary: What can go wrong between a check and a store?
minutes: 20
params:
  little: 8K..400K by 4K
  size: 8K..400K by 4K
  held: 2..3
  run: (held + 1) * 1G
machine: {cores: 2, bugs: [superblock-store]}
view: {name: kernel, detail: step, layers: [superblocks, bucket]}
description: |
  Each [superblock](show:layer/superblocks) has one byte: 255 while it is free, and otherwise the
  number of the core that owns it. No lock guards these bytes. A claim looks simple enough, and the
  kernel of this machine has been changed to make it the obvious way:

  ```
  if (owner[i] == 255)   // check
      owner[i] = me;     // store
  ```

  Cores run at the same time, so their steps interleave in any order. Here we choose the order.
steps:
  - say: >-
      Core 0 checks superblock 0, and is stopped just before its store. Core 1 then runs its whole
      `mmap`, and core 0 goes on.
    together:
      - {core: 0, do: "a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
      - {core: 1, do: "b = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
    schedule: [{core: 0, until: superblock_store}, {core: 1}, {core: 0}]
    predict:
      ask: What do the two calls return?
      choices:
        - text: Addresses in two superblocks
          when: failures() == 0 and a / 1G != b / 1G
          explain: That needs one core to notice the other. Core 0 had stored nothing yet, and does not check again.
        - text: One of them fails
          when: failures() > 0
          explain: Each core saw 255, so neither has a reason to.
        - {text: The very same address, when: a == b}
      explain: >-
        Core 0 [stored](show:probe/superblock_store) on the strength of a check that was no longer true.
        Both cores now treat the superblock as their own, and both have handed out `${a:hex}`.
  - {core: 0, do: "store(a, 1)", say: Each core believes that it has a page to itself.}
  - {core: 1, do: "store(b, 2)"}
  - do: load(a)
    predict:
      ask: What does core 0 read from its own page?
      answer: result()
      explain: >-
        Core 1's value. No call failed and nothing crashed, and in almost any other order all would
        have been well. That is what makes races so hard to find by testing.
takeaway: |
  A check says what *was* true. The cure is an instruction that checks and stores as one step:
  [compare-and-swap](term:compare-and-swap). It writes only if the byte is still 255, and tells the
  core whether it did. The loser knows that it lost, and looks elsewhere.

  One swap covers one byte. For a run of superblocks, the sound kernel swaps each to 254,
  [reserved](term:reserved), and writes its own number only when it has them all. If it loses one, it
  must give the others back.
tasks:
  - id: collide
    title: Cause the bug yourself
    prompt: |
      Make two cores return the same address. Press [Race](show:ui/cores), and change its two lines so
      that they begin like this:

      | Core | Line |
      |---|---|
      | 0 | `p = mmap(NULL, ${size:size}, …` |
      | 1 | `q = mmap(NULL, ${size:size}, …` |

      Each click on a core's card then moves that core by one step. Let both calls return before you check.
    allow: [mmap]
    most_calls: 2
    names: [p, q]
    checks:
      - goal: Cores 0 and 1 have each mapped ${size:size}
        that: calls(mmap, 0) == 1 and calls(mmap, 1) == 1 and mapped_bytes() == 2 * size
        otherwise: Look at the cores and the sizes of your calls.
      - goal: Both got the same address from the kernel
        that: p == q and vmas() == 2 and steps(owners_check) == 0
        otherwise: "`p` is `${p:hex}` and `q` is `${q:hex}`."
        points: 2
    hints:
      - A card names the step that its core takes *next*. Both cores must pass the check before either stores.
      - Move one core until its next step is the store. Then let the other run to its end, and then the first.
    solution:
      steps:
        - together:
            - {core: 0, do: "p = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
            - {core: 1, do: "q = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
          schedule: [{core: 0, until: superblock_store}, {core: 1}, {core: 0}]
      explain: The gap is one step wide. **Explore** finds such gaps by trying the orders for you.
    mistakes:
      - when: superblocks() == 2
        say: One core stored its byte before the other checked it, so the other moved on. Stop the first core earlier.
        steps:
          - {core: 0, do: "p = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
          - {core: 1, do: "q = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
  - id: lose
    title: Lose safely
    machine: {bugs: []}
    prompt: |
      This kernel is the sound one. Race an `mmap` of ${run:size} on core 0 against one of
      ${little:size} on core 1.

      Make core 0 lose a compare-and-swap when it has reserved exactly $held superblocks.
    allow: [mmap]
    most_calls: 2
    checks:
      - goal: Core 0 has lost a compare-and-swap
        that: steps(superblock_lost, 0) > 0
        otherwise: It won every swap that it tried.
      - goal: It gave back $held superblocks, and then both got their mappings
        that: steps(superblock_rollback, 0) == held and mapped_bytes() == run + little
        otherwise: It gave back ${steps(superblock_rollback, 0)}, and ${mapped_bytes():size} are mapped.
        points: 2
    hints:
      - Core 1 takes the lowest superblock whose byte is 255. A reserved one is 254.
      - Move core 0 until $held superblocks show 254. Then let core 1 run to its end.
    solution:
      steps:
        - together:
            - {core: 0, do: "mmap(NULL, ${run:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
            - {core: 1, do: "mmap(NULL, ${little:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
          schedule: [{core: 0, until: superblock_reserve, occurrence: "${held + 1}"}, {core: 1}, {core: 0}]
      explain: The same bad luck cost core 0 some steps, and nothing else. Nobody waited for a lock.
    mistakes:
      - when: steps(superblock_lost) == 0
        say: The two never wanted the same superblock. Core 1 must move after core 0 has chosen its run, and before it has all of it.
        steps:
          - {core: 0, do: "mmap(NULL, ${run:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
          - {core: 1, do: "mmap(NULL, ${little:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
      - when: steps(superblock_lost, 0) > 0 and steps(superblock_rollback, 0) < held
        say: It lost too early. Let it reserve $held before the other core moves.
