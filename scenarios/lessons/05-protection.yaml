# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Protection and guard pages
summary: What exactly is read-only in read-only memory?
minutes: 15
params:
  first: 11..49
  second: 51..99
  pages: 6..9
  size: pages * 4K
  guard: 1..2
machine: {cores: 1}
view: {name: basics, detail: basics}
description: |
  Besides a frame's number, an entry has a few bits of permission: may the page be
  [written](term:W), and may it be [run as code](term:NX)? The processor checks them at every access,
  at no extra cost. `mprotect` changes them.

  So is read-only memory a special kind of memory?
steps:
  - do: a = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: store(a, $first)
    say: Give a page a frame, with $first in it.
  - do: mprotect(a, 4K, PROT_READ)
    say: Make it read-only. The kernel changes the VMA and [the entry](show:basics/table), and leaves the frame alone.
  - do: store(a, 0)
    expect: SIGSEGV
    say: The processor faults. The kernel finds a VMA that forbids writing, and refuses.
  - do: back_door = 0x4000_0000_0000
    say: >-
      The kernel has all of RAM mapped once more for its own use, from this address on. That is the
      [linear map](<term:linear map>), and in a unikernel we can use it too.
  - do: frame = virt_to_phys(a)
  - do: store(back_door + frame, $second)
    say: Write to the very same frame, by its other address.
    predict:
      ask: What happens?
      choices:
        - text: SIGSEGV, since the frame is read-only
          when: error() == SIGSEGV
          explain: A frame is only bytes, and has no permissions.
        - text: It succeeds, and `a` still holds $first
          when: error() == 0 and word(a) == first
          explain: There is no copy. Both addresses lead to one frame.
        - text: It succeeds, and `a` now holds $second
          when: error() == 0 and word(a) == second
      explain: This address has an entry of its own, and that one permits writing.
  - do: mprotect(a, 4K, PROT_NONE)
    say: Now forbid everything.
  - {do: load(a), expect: SIGSEGV}
  - do: mprotect(a, 4K, PROT_READ)
    say: And permit reading again.
  - do: load(a)
    predict:
      ask: What does it give?
      answer: result()
      explain: "`PROT_NONE` only shut the door. The frame and its $second were there all along."
takeaway: |
  Permissions belong to a *way of reaching* a frame. One frame can be writable by one address and
  read-only by another. A JIT compiler uses that to write code at one address and run it at a second.

  A page with `PROT_NONE` makes a **guard**: it costs no frame, nobody else can be given its address,
  and whatever runs into it is stopped at once.

  **This machine and your textbook.** Linux has a linear map too, but its entries lack the user bit,
  so a process cannot follow them.
tasks:
  - id: guard
    title: Guard a stack
    prompt: |
      `stack` has $pages pages. A stack begins at its highest address and grows towards lower ones,
      and there lies `victim`. An overflow would overwrite it in silence.

      Make ${guard * 4K:size} of the stack a guard that prevents this. Then show that it works,
      with a `store` that is refused.
    setup:
      - stack = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      - victim = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      - store(stack + ${size - 4K:size}, $first)
      - store(victim, $second)
    allow: [mprotect, munmap, store, load]
    most_calls: 10
    checks:
      - goal: The guard has ${guard * 4K:size}, and is in the right place
        that: mapped(stack, guard * 4K, PROT_NONE) == guard * 4K and mapped(stack, size, PROT_READ|PROT_WRITE) == size - guard * 4K
        otherwise: >-
          Of the stack, ${mapped(stack, size, PROT_NONE):size} have `PROT_NONE`, and
          ${mapped(stack, size, PROT_READ|PROT_WRITE):size} are still writable.
        points: 2
      - goal: A store has run into the guard
        that: steps(fault_forbid) > 0
        otherwise: No access has been refused by a VMA's permissions.
      - goal: The stack and `victim` keep their values
        that: word(stack + size - 4K) == first and word(victim) == second and prot(victim) == PROT_READ|PROT_WRITE
        otherwise: One of them has changed. Undo that, or start over.
        points: 0
    hints:
      - "`stack` is the mapping's lowest address. The stack gets there last."
      - "`mprotect` takes a start, a size and the new permissions. It can change a part of a mapping."
    solution:
      steps:
        - mprotect(stack, ${guard * 4K:size}, PROT_NONE)
        - {do: "store(stack + ${guard * 4K:size} - 8, 1)", expect: SIGSEGV}
      explain: >-
        Every thread's stack on Linux ends like this. A function with more than ${guard * 4K:size}
        of locals could still leap over your guard, so compilers can be told to touch each page on the way.
    mistakes:
      - when: prot(stack + size - 1) == PROT_NONE
        say: That is where the stack begins. It grows towards lower addresses, so the guard belongs at the lowest.
        steps: ["mprotect(stack + ${size - guard * 4K:size}, ${guard * 4K:size}, PROT_NONE)"]
      - when: mapped(stack, 4K) == 0
        say: >-
          A hole also stops a store, but only until the next `mmap` is given those addresses. A guard
          must stay mapped.
        steps: ["munmap(stack, ${guard * 4K:size})"]
      - when: prot(stack) == PROT_READ
        say: A read-only page stops writes alone. A guard should stop a stray read as well.
        steps: ["mprotect(stack, ${guard * 4K:size}, PROT_READ)"]
