# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: First fit and fragmentation
summary: When is a megabyte of free space not enough?
minutes: 15
params:
  request: 320K..512K by 64K
  small: 32K..192K by 32K
  tiny: 16K..48K by 16K
  lesser: 96K..128K by 16K
  greater: lesser + 16K..lesser + 32K by 16K
  largest: greater + 16K..greater + 32K by 16K
machine: {cores: 1, superblock_size: 2M}
view: {name: kernel, detail: phase, layers: [superblocks, bucket]}
description: |
  A mapping needs *one unbroken* range of addresses. The kernel looks through its free ranges from
  the lowest up, takes the first that is large enough, and cuts the mapping from its top. That is
  **first fit**.

  If none is large enough, it claims fresh addresses: another [superblock](term:superblock).
  They usually have 1G. On this machine they have only 2M, so that we can fill one.
steps:
  - repeat: 8
    do: m$i = mmap(NULL, 256K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Eight mappings of 256K fill the first superblock, from its top down.
  - repeat: 4
    do: munmap(m${2 * i}, 256K)
    say: Unmap every other one. Half of the superblock, a whole megabyte, is free again.
  - do: big = mmap(NULL, ${request:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Ask for ${request:size}, which is at most half of what is free.
    predict:
      ask: Where does it go?
      choices:
        - text: Into the lowest hole, and on into the next
          when: change(superblocks()) == 0 and change(vmas()) > 1
          explain: The program gets one pointer, and expects the bytes behind it to follow on.
        - text: The kernel moves the others aside
          when: change(superblocks()) == 0 and change(vmas()) == 1
          explain: It cannot. The program holds pointers into them, and the kernel knows of none.
        - {text: Into a new superblock, when: change(superblocks()) == 1}
      explain: >-
        It [tried](show:probe/range_try) ${change(ranges_tried())} holes, and each had only 256K.
        Free space in pieces that are too small is called **external fragmentation**.
  - do: little = mmap(NULL, ${small:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Now ask for ${small:size}. There is room in each hole, and in the new superblock.
    predict:
      ask: Where does it go?
      choices:
        - {text: Where `m6` was, when: m6 <= little and little < m6 + 256K}
        - text: Where `m0` was
          when: m0 <= little and little < m0 + 256K
          explain: That hole was made first, but it has the highest address of the four.
        - text: Beside `big`
          when: little > m0 + 256K
          explain: "*Next* fit would go on from there. First fit always starts at the bottom."
      explain: "[It lies](show:address/little) in the lowest hole, and leaves a still smaller one of ${256K - small:size}."
takeaway: |
  What can be mapped depends on the largest hole, and not on the sum of all holes. No rule for
  choosing avoids that, because the kernel cannot know what will be asked for next, and cannot move
  what it has placed.

  Addresses fragment, but RAM for small pages does not, since any frame suits any page. To compare
  first, best and next fit on a real program's calls, open **Script** and its gallery.
tasks:
  - id: pack
    title: Pack the holes
    prompt: |
      This superblock has two holes: a lower one of ${lesser + greater:size} and an upper one of
      ${tiny + largest:size}. These four mappings fill them exactly, if you ask in a good order.

      | Name | Size |
      |---|---|
      | `p` | ${tiny:size} |
      | `q` | ${lesser:size} |
      | `r` | ${greater:size} |
      | `s` | ${largest:size} |

      Make all four with `NULL` for the address, and without a second superblock.
    setup:
      - wall = mmap(NULL, 2M, PROT_NONE, MAP_PRIVATE|MAP_ANONYMOUS)
      - munmap(wall + 256K, ${lesser + greater:size})
      - munmap(wall + 1M, ${tiny + largest:size})
    allow: [mmap]
    most_calls: 4
    names: [p, q, r, s]
    checks:
      - goal: The four mappings have their sizes
        that: vma_size(p) == tiny and vma_size(q) == lesser and vma_size(r) == greater and vma_size(s) == largest
        otherwise: They have ${vma_size(p):size}, ${vma_size(q):size}, ${vma_size(r):size} and ${vma_size(s):size}.
      - goal: They fill both holes, in one superblock
        that: superblocks() == 1 and holes() == 0
        otherwise: In the first superblock, ${unused(wall, 2M):size} are still free.
        points: 2
      - goal: The kernel chose the addresses
        that: steps(owners_check) == 0
        otherwise: "`MAP_FIXED` goes around first fit. Leave it out."
        points: 0
    hints:
      - Which two sizes add up to the lower hole?
      - First fit puts anything into the lower hole that fits there. Fill it before you ask for the other two.
    solution:
      steps:
        - q = mmap(NULL, ${lesser:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
        - r = mmap(NULL, ${greater:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
        - s = mmap(NULL, ${largest:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
        - p = mmap(NULL, ${tiny:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      explain: You could plan, because you knew all four requests. The kernel sees them one at a time.
    mistakes:
      - when: superblocks() > 1 and p < wall + 1M
        say: First fit put little `p` into the lower hole. That left too little there for the two that belong in it.
        steps:
          - p = mmap(NULL, ${tiny:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - q = mmap(NULL, ${lesser:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - r = mmap(NULL, ${greater:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - s = mmap(NULL, ${largest:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      - when: superblocks() > 1 and s < wall + 1M
        say: Largest first is often a good rule, but here it puts `s` into the lower hole, which `q` and `r` need.
