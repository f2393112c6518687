# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Superblocks and MAP_FIXED
summary: When do cores have to wait for each other?
minutes: 15
params:
  reach: 8K..64K by 8K
  index: 3..20
  border: 0x2000_0000_0000 + index * 1G
  start: border - reach
  length: 2 * reach
machine: {cores: 3}
view: {name: kernel, detail: phase, layers: [superblocks, bucket]}
description: |
  A tree may be changed by only one core at a time, so it has a [lock](term:lock). With one tree for
  all VMAs, every `mmap` on every core queues for that one lock.

  This kernel cuts the addresses into [superblocks](show:layer/superblocks) of 1G. A core claims one
  when it needs room, and keeps what it maps there in a [bucket](term:bucket) of its own: its own
  trees, under their own locks.
steps:
  - do: a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: For a single page, core 0 claims a whole superblock. Addresses are cheap.
  - do: b = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Its next mapping comes from the same one.
  - say: Core 1 maps a page while core 0 is in the middle of an `mmap`, with its lock held.
    together:
      - {core: 0, do: "c = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
      - {core: 1, do: "d = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"}
    schedule: [{core: 0, until: vma_insert}, {core: 1}, {core: 0}]
    predict:
      ask: Does core 1 have to wait?
      choices:
        - text: "Yes"
          when: change(lock_waits()) > 0
          explain: It would with a single tree.
        - {text: "No", when: change(lock_waits()) == 0}
      explain: It claims superblock ${(d - 0x2000_0000_0000) / 1G}, and works in [its own bucket](show:bucket/1).
  - say: Now core 1 unmaps `b` while core 0 is in the middle of unmapping `a`. The two have no page in common.
    together:
      - {core: 0, do: "munmap(a, 4K)"}
      - {core: 1, do: "munmap(b, 4K)"}
    schedule: [{core: 0, until: vma_erase}, {core: 1}, {core: 0}]
    predict:
      ask: Does core 1 have to wait?
      choices:
        - {text: "Yes", when: change(lock_waits()) > 0}
        - text: "No"
          when: change(lock_waits()) == 0
          explain: A lock guards a tree, and not a page.
      explain: >-
        The *address* chooses the bucket, whichever core calls. Both VMAs are in core 0's tree, so
        core 1 [waits](show:probe/wait_begin) for core 0's lock.
  - do: border = 0x2000_4000_0000
    say: Here core 0's superblock ends, and core 1's begins. The pages on both sides are free.
  - core: 2
    do: mmap(border - 4K, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
    expect: ENOMEM
    say: With `MAP_FIXED`, the program chooses the address. Ask for those two pages.
    predict:
      ask: What happens?
      choices:
        - text: It succeeds, since both pages are free
          when: error() == 0
          explain: It would on Linux.
        - {text: It fails, when: error() != 0}
      explain: >-
        The kernel [looks at the owners](show:probe/owners_check), and finds two. A VMA is one node
        in one tree, so it cannot lie in two buckets.
takeaway: |
  Cores do not contend because their addresses overlap, but because they share a *structure*.
  Superblocks give each core its own, so cores that keep to their own memory never wait.

  The price is a promise that Linux keeps and this kernel does not: that any free range can be mapped.
  To see what it buys, open [the same calls on two designs](example:two-designs) and press **Compare**.
tasks:
  - id: unmappable
    title: Free, and yet not to be had
    prompt: |
      On this fresh machine, the line below would succeed. Arrange things so that it fails with
      `ENOMEM`, although no page of its range is mapped. Then run it.

      ```
      mmap(${start:hex}, ${length:size}, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
      ```

      The menu above [the console](show:ui/console) chooses the core that runs a line.
    allow: [mmap, munmap]
    most_calls: 8
    checks:
      - goal: The range lies in the superblocks of two cores
        that: max(owner(start), owner(border)) < 64 and owner(start) != owner(border)
        otherwise: Its first page has the owner ${owner(start)} and its last ${owner(border)}, where 255 means nobody.
        points: 2
      - goal: The line has failed with `ENOMEM`
        that: failures(ENOMEM) > 0 and max(owner(start), owner(border)) < 64
        otherwise: It has not been refused yet.
      - goal: No page of the range is mapped
        that: mapped(start, length) == 0
        otherwise: Of the range, ${mapped(start, length):size} are.
        points: 0
    hints:
      - The range crosses the border between two superblocks, at `${border:hex}`.
      - A fixed mapping in a free superblock claims all of it for the core that calls.
      - Map a page at `${border:hex} - 1M` on one core, and one at `${border:hex} + 1M` on another.
    solution:
      steps:
        - {core: 0, do: "mmap(${border:hex} - 1M, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)"}
        - {core: 1, do: "mmap(${border:hex} + 1M, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)"}
        - {do: "mmap(${start:hex}, ${length:size}, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)", expect: ENOMEM}
      explain: >-
        A program that wants fixed addresses here should first reserve the whole region with one
        `mmap`. It then lies in one bucket, and any part of it can be mapped again.
    mistakes:
      - when: owner(start) < 64 and owner(start) == owner(border)
        say: Core ${owner(start)} owns both superblocks, and for good. Start over, and claim each on a different core.
        steps:
          - mmap(${border:hex} - 1M, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
          - mmap(${border:hex} + 1M, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
      - when: min(owner(start), owner(border)) < 64 and max(owner(start), owner(border)) == 255
        say: One owner is not enough. The kernel would just claim the free superblock for that core too.
        steps: ["mmap(${border:hex} - 1M, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)"]
