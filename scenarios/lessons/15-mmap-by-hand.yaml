# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Build mmap from the kernel API
summary: What is mmap made of? Make it yourself.
minutes: 25
params:
  size: 12K..60K by 4K
  value: 100..999
  user: 1..2
machine: {cores: 3}
view: {name: kernel, detail: phase, layers: [bucket, walk]}
description: |
  On Linux, a wall stands between a program and the page table. In a unikernel there is none: the
  program runs with the kernel's rights, and can call [its parts](<term:kernel API>). A database can
  then manage memory in its own way.

  Here is `mmap`, taken apart. What we take by hand is drawn in pink.
steps:
  - do: a = reserve_range(8K)
    say: First, addresses. These two pages leave the free ranges, so nobody else will get them.
  - do: store(a, 7)
    expect: SIGSEGV
    predict:
      ask: Can we use them yet?
      choices:
        - text: Yes, the fault gives the page a frame
          when: error() == 0
          explain: A fault looks for a VMA, and not at the free ranges.
        - {text: "No, SIGSEGV", when: error() == SIGSEGV}
      explain: The range is *taken*, but not mapped. Nothing says what a fault there should do.
  - do: v = new_vma(a, 8K, PROT_READ|PROT_WRITE)
    say: Second, a VMA. It is in no tree yet.
  - do: insert(v)
    expect: ENOLCK
    say: Third, put it into the tree. That is refused, since another core could be walking the tree just now.
  - do: l = vma_lock(a)
    say: So find the bucket's lock, and take it for writing.
  - do: write_lock(l)
  - do: insert(v)
  - do: unlock(l)
    say: That was all of `mmap`.
  - do: f = frames_alloc(0)
    say: We can do the fault's work too. Take a frame, find its physical address, and write the entry.
  - do: frame = virt_to_phys(f)
  - do: set_pte(a, frame | PTE_PRESENT | PTE_WRITABLE)
  - core: 1
    do: store(a, 7)
    predict:
      ask: How many page faults does this first write take?
      answer: change(faults())
      explain: The processor finds a good entry, and does not care who wrote it. The kernel was not involved.
takeaway: |
  | To map | To unmap |
  |---|---|
  | `reserve_range` | `free_range` |
  | `new_vma`, `insert` | `erase` |
  | `frames_alloc` | `frames_free` |
  | `set_pte` | `set_pte` to 0, `flush_tlb_all` |

  Managing memory takes no magic, only the right to call these, and the care to keep their rules. The
  [copy-on-write lab](lesson:cow-lab) uses them from C, to build something that `mmap` does not offer.
tasks:
  - id: map
    title: Your own mmap
    prompt: |
      Without `mmap`, make `p` a readable and writable mapping of ${size:size}. Then store $value at `p`.

      **Form**, above [the console](show:ui/console), has a form for each call.
    allow: [reserve_range, free_range, new_vma, insert, erase, write_lock, read_lock, unlock, store, load]
    most_calls: 20
    names: [p]
    checks:
      - goal: "`p` is a writable VMA of ${size:size}"
        that: vma_start(p) == p and vma_size(p) == size and prot(p) == PROT_READ|PROT_WRITE
        otherwise: The tree has no such VMA.
        points: 2
      - goal: It holds $value, and no lock is held
        that: word(p) == value and locks() == 0
        otherwise: The value is not there, or you still hold a lock.
    hints:
      - Addresses first, then a VMA for them, then the tree.
      - A call cannot stand inside another. Bind `l = vma_lock(p)`, and then `write_lock(l)`.
    solution:
      steps:
        - p = reserve_range(${size:size})
        - v = new_vma(p, ${size:size}, PROT_READ|PROT_WRITE)
        - l = vma_lock(p)
        - write_lock(l)
        - insert(v)
        - unlock(l)
        - store(p, $value)
      explain: The kernel served that fault like any other. It cannot tell your VMA from one of its own.
    mistakes:
      - when: locks() > 0
        say: You still hold the lock. A fault needs it too, so no page of this bucket can get a frame until you unlock.
        steps:
          - p = reserve_range(${size:size})
          - v = new_vma(p, ${size:size}, PROT_READ|PROT_WRITE)
          - l = vma_lock(p)
          - write_lock(l)
          - insert(v)
      - when: failures(ENOLCK) > 0 and vmas() == 0
        say: "`insert` was refused, so the VMA is in no tree. Take the lock for writing first."
  - id: unmap
    title: Your own munmap
    prompt: |
      `a` is a mapping of ${size:size}. Core $user has used its first page, whose frame is `f`. Without
      `munmap`, give everything back: the frame, the VMA `v` and the addresses. The lock is `l`.
    setup:
      - a = mmap(NULL, ${size:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      - {core: $user, do: "store(a, $value)"}
      - f = virt_to_phys(a)
      - f = f + 0x4000_0000_0000
      - l = vma_lock(a)
      - read_lock(l)
      - v = find_intersecting_vma(a)
      - unlock(l)
    allow: [write_lock, read_lock, unlock, set_pte, flush_tlb_all, invlpg, frames_free, erase, free_range, load]
    most_calls: 20
    checks:
      - goal: The VMA is gone, and its addresses are free
        that: vmas() == 0 and unused(a, size) == size
        otherwise: The VMAs number ${vmas()}, and ${unused(a, size):size} of the range are free.
      - goal: The page has no entry, and its frame was freed safely
        that: pte(a) == 0 and calls(frames_free) > 0 and change(free_bytes()) > 0 and own_frames() == 0 and hazards() == 0
        otherwise: The entry is still there, or the frame is not free, or it was freed while a TLB could lead to it.
        points: 2
      - {goal: No lock is held, that: locks() == 0, otherwise: Unlock it., points: 0}
    hints:
      - Undo the run from its end. `set_pte(a, 0)` clears the entry, and `frames_free(f, 0)` frees the frame.
      - Something must happen between those two. Core $user has used the page.
      - Then `erase(v)` under the lock, and `free_range(a, ${size:size})`.
    solution:
      steps:
        - write_lock(l)
        - set_pte(a, 0)
        - flush_tlb_all()
        - frames_free(f, 0)
        - erase(v)
        - free_range(a, ${size:size})
        - unlock(l)
      explain: With many pages, you could clear all entries and flush once. Such batching is why databases want these calls.
    mistakes:
      - when: hazards() > 0
        say: Core $user could still reach the frame through its TLB when you freed it. Flush between `set_pte` and `frames_free`.
        steps: ["write_lock(l)", "set_pte(a, 0)", "frames_free(f, 0)", "erase(v)", "free_range(a, ${size:size})", "unlock(l)"]
      - when: vmas() == 0 and unused(a, size) == 0
        say: "`erase` leaves the range taken, so nobody could ever map it again. Return it with `free_range`."
        steps: ["write_lock(l)", "erase(v)", "unlock(l)"]
