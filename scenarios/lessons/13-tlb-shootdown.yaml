# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: TLBs and shootdown
summary: Who tells the other cores that an entry has changed?
minutes: 15
params:
  one: 0..5
  hop: 1..5
  other: (one + hop) % 6
  page: 0..2
  spared: (page + 1) % 3
machine: {cores: 4}
view: {name: kernel, detail: phase, layers: [walk, frames]}
description: |
  A walk takes four reads of memory, which is far too slow for every access. So each core keeps its
  recent translations in a [TLB](term:TLB), and walks only when it finds none there.

  The hardware keeps the cores' caches of *data* in agreement. It does nothing of the kind for TLBs.
  The row below [the walk](show:layer/walk) shows which cores may hold the page.
steps:
  - do: a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - {core: 1, do: "store(a, 1)", say: "The page gets a frame with a 1 in it, and core 1 caches the translation."}
  - {core: 2, do: load(a), say: So does core 2.}
  - do: f = frames_alloc(0)
    say: Now we play kernel. Take a second frame, and put a 2 into it.
  - do: store(f, 2)
  - do: new = virt_to_phys(f)
  - do: set_pte(a, new | PTE_PRESENT | PTE_WRITABLE)
    say: Core 0 rewrites the page's entry, so that it leads to the second frame.
    predict:
      ask: How many cores may still use the old frame afterwards?
      answer: sum(cached(a, k) for k in range(4))
      explain: An entry is a word in RAM like any other. Writing it tells no TLB.
  - {core: 3, do: load(a), expect: 2, say: "Core 3 has never used the page. It walks the table, and reads 2."}
  - core: 1
    do: load(a)
    say: Core 1 asks its TLB. For as long as that keeps the old translation, the same address holds 1 here.
  - core: 1
    do: invlpg(a)
    say: This instruction drops one page from the TLB, but only on the core that runs it. Core 2 is still wrong.
  - do: munmap(a, 4K)
    say: See how the kernel does it properly. **Step** is worth it here.
    predict:
      ask: Cores 2 and 3 may hold the page. How many cores does core 0 interrupt?
      answer: steps(tlb_answer)
      explain: >-
        All the others, since it cannot look into their TLBs. It
        [clears the entry](show:probe/entry_retire), [interrupts them](show:probe/shootdown_send), waits
        until each [has flushed](show:probe/tlb_answer), and only then
        [frees the frame](show:probe/entry_release). That is a **shootdown**.
takeaway: |
  Changing an entry changes nothing for a core that has cached it. The order is always the same: change
  the entry, make every core flush, and only then reuse the frame. [See what happens](example:early-frame-free)
  when the last two are swapped.

  A shootdown interrupts cores that may have nothing to do with the page. So `munmap` gets dearer with
  every core, while `mmap` needs no shootdown at all: a TLB never holds an empty entry.

  **This machine and your textbook.** A TLB cannot be read, and an emulator's hit rates mean nothing.
  What you see is derived from the accesses and flushes. Linux interrupts only the cores that run the
  process, but a unikernel's one program runs on all of them.
tasks:
  - id: precise
    title: A shootdown by hand
    machine: {cores: 6}
    prompt: |
      The entry of the page `p` has just been rewritten, and its old frame is `old`. Flush `p` on just
      the cores that may still hold it, and then free that frame with `frames_free(old, 0)`.

      You have three calls. The menu above [the console](show:ui/console) chooses the core.
    setup:
      - a = mmap(NULL, 12K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      - p = a + $page * 4K
      - {core: $one, do: "store(p, 1)"}
      - {core: "${(one + 2) % 6}", do: "store(a + $spared * 4K, 1)"}
      - {core: $other, do: load(p)}
      - {core: "${(other + 3) % 6}", do: "load(a + $spared * 4K)"}
      - old = virt_to_phys(p)
      - old = old + 0x4000_0000_0000
      - f = frames_alloc(0)
      - new = virt_to_phys(f)
      - set_pte(p, new | PTE_PRESENT | PTE_WRITABLE)
    allow: [invlpg, frames_free]
    most_calls: 3
    checks:
      - goal: No core holds the old translation
        that: not any(cached(p, k) for k in range(6))
        otherwise: The cores that still may number ${sum(cached(p, k) for k in range(6))}.
      - goal: The old frame is free, and no TLB led to it when you freed it
        that: change(free_bytes()) == 4K and calls(frames_free) == 1 and hazards() == 0 and violations() == 0
        otherwise: It is not free yet, or was freed too early.
        points: 2
    hints:
      - The row below [the walk](show:layer/walk) marks the cores that may hold [the page](show:address/p).
      - "`invlpg(p)` must run on each of those cores itself."
    solution:
      steps:
        - {core: $one, do: invlpg(p)}
        - {core: $other, do: invlpg(p)}
        - frames_free(old, 0)
      explain: You disturbed two cores, where the kernel disturbs all. To do as well, it would have to know who has used a page.
    mistakes:
      - when: hazards() > 0
        say: You freed the frame while a core could still write to it. Its next owner would find its data changed by a stranger.
        steps:
          - frames_free(old, 0)
          - {core: $one, do: invlpg(p)}
          - {core: $other, do: invlpg(p)}
      - when: calls(invlpg) > 0 and any(cached(p, k) for k in range(6))
        say: "`invlpg` reaches only the TLB of the core that runs it. Choose the core before each line."
        steps: [{core: $one, do: invlpg(p)}]
