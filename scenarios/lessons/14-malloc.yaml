# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: malloc over mmap
summary: Where does memory go when you free it?
minutes: 15
params:
  request: 65..250 by 3
  large: 20K..60K by 4K
  lone: 0..3
  hop: 1..3
  pair: (lone + hop) % 4
  last: 0..3
machine: {cores: 1}
view: {name: kernel, detail: phase, layers: [bucket, frames]}
description: |
  Programs mostly want a few dozen bytes at a time, and `mmap` deals in pages. `malloc` stands
  between the two.

  This [heap](term:heap) has 13 [pools](term:pool), for sizes from 16 bytes to 4K. Each pool takes whole
  pages and cuts them into equal [chunks](term:chunk). A request gets a chunk from the smallest pool
  that is large enough.
steps:
  - do: a = malloc($request)
    say: The pool that suits $request bytes has no page yet, so it takes one and cuts it up.
  - do: b = malloc($request)
    say: Ask for the same again.
    predict:
      ask: How much more RAM does this take?
      answer: -change(free_bytes())
      unit: size
      explain: >-
        It is [the next chunk](show:address/b) of the same page, ${abs(b - a)} bytes along. The
        ${abs(b - a) - request} bytes by which each chunk is too large are the price of having few sizes.
  - do: free(a)
    predict:
      ask: Does the machine have more free RAM afterwards?
      choices:
        - text: Yes, $request bytes
          when: 0 < change(free_bytes()) and change(free_bytes()) < 4K
          explain: RAM is counted in frames. There is no way to return a part of one.
        - text: Yes, a page
          when: change(free_bytes()) >= 4K
          explain: "`b` still lives in that page."
        - {text: "No", when: change(free_bytes()) == 0}
      explain: The chunk is only marked as free, for the next `malloc` of that size.
  - do: store(a, 7)
    say: >-
      So using it after `free` does not even fault. The page is still there, and the chunk may
      be someone else's by now.
  - do: free(b)
    say: That was the page's last chunk. Only now does [the frame go back](show:probe/heap_drop_page).
  - do: big = malloc(${large:size})
    say: From 4K upwards, `malloc` just calls `mmap`. The block is a VMA of its own.
  - do: touch(big, ${large:size})
  - do: free(big)
    say: And `free` calls `munmap`, so all ${large / 4K} frames go back at once.
  - do: load(big)
    expect: SIGSEGV
    predict:
      ask: What does this use after `free` do?
      choices:
        - text: It reads the old contents
          when: error() == 0
          explain: That was so for the small chunk, whose page stayed.
        - {text: It fails with SIGSEGV, when: error() == SIGSEGV}
      explain: The same mistake is silent for a small block, and a crash for a large one.
takeaway: |
  `free` gives memory back to the *heap*. The heap can give a page back to the kernel only when every
  chunk in it is free, so one small survivor holds 4K. That is why a program can free nine tenths of its
  objects and not shrink at all.

  **This machine and your textbook.** Here the pools take frames directly, since there is only one
  program. glibc gets its pages from `brk` and `mmap`, and at first maps blocks by themselves only from 128K upwards.
tasks:
  - id: release
    title: Three frees, two pages
    prompt: |
      The heap has four pages of 1K chunks, named `c0` to `c15`. Some have been freed already. With
      three more calls of `free`, give 8K of RAM back.

      [The heap](show:layer/bucket) shows a pool's pages. Click a page to see its chunks.
    setup:
      - {repeat: 16, do: "c$i = malloc(1K)"}
      - {repeat: 3, do: "free(c${4 * lone + (last + 1 + i) % 4})"}
      - {repeat: 2, do: "free(c${4 * pair + (last + 2 * i) % 4})"}
    allow: [free]
    most_calls: 3
    checks:
      - goal: One page has gone back
        that: change(free_bytes()) >= 4K
        otherwise: Every page still has a chunk in use.
      - goal: A second page has gone back
        that: change(free_bytes()) >= 8K
        otherwise: Free RAM has grown by ${change(free_bytes()):size}.
    hints:
      - Four chunks fill a page, so `c0` to `c3` share the first.
      - Find the two pages with the fewest chunks in use.
    solution:
      steps:
        - free(c${4 * lone + last})
        - {repeat: 2, do: "free(c${4 * pair + (last + 1 + 2 * i) % 4})"}
      explain: >-
        You freed 3K and got 8K back. A program cannot choose like this, so allocators try to put
        objects that will die together into the same page.
    mistakes:
      - when: failures(EINVAL) > 0
        say: One of those was free already. This heap refuses a double `free`, where many would be damaged by it.
        steps: [{do: "free(c${4 * pair + last})", expect: EINVAL}]
      - when: calls(free) > 0 and change(free_bytes()) < 8K
        say: A page goes back only with its *last* chunk. Spend your calls on the emptiest pages.
        steps: [{repeat: 2, do: "free(c${4 * pair + (last + 1 + 2 * i) % 4})"}]
