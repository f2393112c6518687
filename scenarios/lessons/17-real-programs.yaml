# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: What a real program does
summary: What do ls and the JVM really ask of the kernel?
minutes: 20
params:
  arena: [16M, 32M, 64M]
  commit: 68K..260K by 4K
  padding: 1M..15M by 1M
machine: {cores: 2}
view: {name: kernel, detail: call, layers: [bucket]}
description: |
  A textbook draws a process as four regions: code, data, heap and stack. `strace` shows what a real one
  asks of the kernel.

  The lines below come from recordings on Linux, with names in place of addresses. They begin with
  `ls` loading the C library, before `main` has started. This kernel has no files, so the library's
  mappings are anonymous here.
steps:
  - do: libc = mmap(NULL, 1974096, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)
    say: The loader first maps the library's whole length, to get one unbroken range.
  - do: mmap(libc + 0x26000, 1400832, PROT_READ|PROT_EXEC, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
    say: Then it lays the code over a part of that.
    predict:
      ask: These addresses are mapped already. What does `MAP_FIXED` do?
      choices:
        - text: It fails
          when: error() != 0
          explain: That is `MAP_FIXED_NOREPLACE`, which was added because this one does not.
        - {text: It replaces that part, when: error() == 0 and vmas() == 3}
        - text: It replaces the whole mapping
          when: error() == 0 and vmas() == 1
          explain: Like `munmap`, it is about a range of pages.
      explain: It unmaps and maps in one step, so no other thread can take the addresses in between.
  - do: mmap(libc + 0x17c000, 339968, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
    say: Constants, variables, and the variables that start as zero.
  - do: mmap(libc + 0x1cf000, 24576, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
  - do: mmap(libc + 0x1d5000, 53072, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_FIXED)
  - do: mprotect(libc + 0x1cf000, 16384, PROT_READ)
    say: Once it has filled in the library's tables of pointers, it makes them read-only.
    predict:
      ask: How many VMAs does this one library have afterwards?
      answer: vmas()
      explain: And `ls` loads three libraries.
  - do: stack = mmap(NULL, 1052672, PROT_NONE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_STACK)
    say: The next lines are the JVM's, as it starts a thread. The stack is mapped with no rights at all.
  - do: mprotect(stack + 4K, 1048576, PROT_READ|PROT_WRITE)
    say: All but its lowest page then becomes writable. That page is the guard of [lesson 5](lesson:05-protection).
  - core: 1
    do: heap = mmap(NULL, 134217728, PROT_NONE, MAP_PRIVATE|MAP_ANONYMOUS|MAP_NORESERVE)
    say: At the thread's first `malloc`, glibc reserves 128M for a heap of its own.
  - core: 1
    do: mprotect(heap, 135168, PROT_READ|PROT_WRITE)
    say: It opens the first 132K, and will call `mprotect` again whenever those run out.
    predict:
      ask: Over 130M are mapped now. How many of these pages have a frame?
      answer: resident(libc, 1974096) + resident(stack, 1052672) + resident(heap, 128M)
      explain: All of it is planning. `strace` never shows the faults that spend the RAM.
takeaway: |
  Programs reserve far more than they use, commit it piece by piece, and never stop adjusting. Open a
  whole recording, and drag along [the timeline](show:ui/timeline):

  | Program | Memory calls | Threads |
  |---|---|---|
  | [ls](example:ls) | 39 | 1 |
  | [CPython](example:python) | 245 | 1 |
  | [DuckDB](example:duckdb) | 1,102 | 12 |
  | [The JVM](example:java) | 1,746 | 20 |

  That is why the kernel needs balanced trees, and why its locks matter. To see a program of your own,
  run `strace -f -o my.strace PROGRAM` on Linux and drop the file on this page.
tasks:
  - id: arena
    title: Align a heap as glibc does
    prompt: |
      glibc wants each thread's heap to begin at a multiple of its size. `free` can then find the heap of
      any pointer, by clearing the low bits. But `mmap` promises only a multiple of 4K.

      Make `p` a region of ${arena:size} that begins at a multiple of ${arena:size}. Its first
      ${commit:size} are readable and writable, and the rest is `PROT_NONE`. Leave nothing else behind,
      and do without `MAP_FIXED`.
    setup: ["library = mmap(NULL, ${padding:size}, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)"]
    allow: [mmap, munmap, mprotect]
    most_calls: 8
    names: [p]
    checks:
      - goal: "`p` is aligned, and its ${arena:size} are mapped"
        that: p % arena == 0 and mapped(p, arena) == arena
        otherwise: "`p` lies ${p % arena:size} past a multiple, and ${mapped(p, arena):size} of the region are mapped."
      - goal: Just its first ${commit:size} can be used
        that: mapped(p, commit, PROT_READ|PROT_WRITE) == commit and mapped(p, arena, PROT_NONE) == arena - commit
        otherwise: Of the region, ${mapped(p, arena, PROT_READ|PROT_WRITE):size} are writable and ${mapped(p, arena, PROT_NONE):size} have `PROT_NONE`.
      - goal: Nothing else is left of your mappings
        that: change(mapped_bytes()) == arena and mapped(p, arena) == arena
        otherwise: You have mapped ${change(mapped_bytes()):size} in all.
      - goal: "`library` is whole, and the kernel chose the addresses"
        that: steps(owners_check) == 0 and mapped(library, padding, PROT_READ) == padding
        otherwise: With `MAP_FIXED` or a stray `munmap`, you could destroy what another thread has just mapped.
        points: 0
    hints:
      - Why did glibc reserve 128M for a heap of 64M? Any range of twice the size has an aligned one inside it.
      - After `r = mmap(…)`, round up with `p = (r + ${arena:size} - 1) & ~(${arena:size} - 1)`.
      - Unmap from `r` up to `p`, and from `p + ${arena:size}` up to `r + ${2 * arena:size}`.
    solution:
      steps:
        - r = mmap(NULL, ${2 * arena:size}, PROT_NONE, MAP_PRIVATE|MAP_ANONYMOUS)
        - p = (r + ${arena:size} - 1) & ~(${arena:size} - 1)
        - munmap(r, p - r)
        - munmap(p + ${arena:size}, r + ${arena:size} - p)
        - mprotect(p, ${commit:size}, PROT_READ|PROT_WRITE)
      explain: You will find these same four calls in [the JVM's recording](example:java), again and again.
    mistakes:
      - when: p % arena != 0
        say: The kernel put it right below `library`, which is not aligned. Map more than you need, and cut.
        steps:
          - p = mmap(NULL, ${arena:size}, PROT_NONE, MAP_PRIVATE|MAP_ANONYMOUS)
          - mprotect(p, ${commit:size}, PROT_READ|PROT_WRITE)
      - when: change(mapped_bytes()) > arena
        say: The aligned part is there, but so is some of what lay around it. Unmap both ends.
