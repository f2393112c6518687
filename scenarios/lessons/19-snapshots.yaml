# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Copy-on-write snapshots
summary: How can a long query see one instant, while the data keeps changing?
minutes: 15
params:
  pages: 8..14
  size: pages * 4K
  balance: 100..900 by 100
  amount: 10..90 by 5
  page: 1..3
  written: 2..4
  pair: 0..2
  bulk: 4..7
machine: {cores: 2, memory: 32M}
view: {name: kernel, detail: phase, layers: [walk, frames]}
description: |
  A bank adds up all its accounts while transfers go on. If the sum reads one account before a transfer
  and the other after it, money seems to appear. The sum needs a [snapshot](term:snapshot): all of the
  memory as it was at one instant.

  Once there is a [region](term:region), [the Snapshots tab](show:system/snapshots) shows the frames behind
  it and behind each snapshot.
steps:
  - do: bank = region_create(${size:size})
  - say: Each of the $pages pages gets a frame, and an account with $balance in it.
    steps: [{repeat: $pages, do: "store(bank + $i * 4K, $balance)"}]
  - do: s = snapshot_create()
    predict:
      ask: The bank has ${size:size}. How much RAM does its snapshot take?
      answer: -change(free_bytes())
      unit: size
      explain: >-
        That is one page table, whose entries [lead to the same frames](show:probe/snapshot_share). No
        data was copied. Instead, every entry has lost [its write bit](term:W).
  - do: old = virt_to_phys(bank + $page * 4K)
  - core: 1
    do: region_add(bank + $page * 4K, $amount)
    say: Core 1 pays $amount into account $page. The write faults. **Step** is worth it here.
    predict:
      ask: Who has the frame `old` afterwards?
      choices:
        - text: Both, as before
          when: phys(bank + page * 4K) == old and phys(s + page * 4K) == old
          explain: Then the snapshot would see the payment.
        - text: The bank, and the snapshot gets a copy
          when: phys(bank + page * 4K) == old and phys(s + page * 4K) != old
          explain: Several snapshots may share a frame, and each one's entry would have to be found.
        - text: The snapshot, and the bank gets a copy
          when: phys(bank + page * 4K) != old and phys(s + page * 4K) == old
      explain: >-
        The handler [copies the page](show:probe/region_copy) and [changes the writer's entry](show:probe/region_remap).
        Core 0 may have cached the old one, so this takes [a shootdown](show:probe/shootdown_send) too.
  - say: Now $written transfers go from that account to the ones after it.
    steps: [{repeat: $written, core: 1, do: "region_transfer(bank + $page * 4K, bank + ${page + i + 1} * 4K, 5)"}]
    predict:
      ask: Each transfer writes to two pages. How many pages are copied in all?
      answer: change(copies())
      explain: Only a page's *first* write after the snapshot faults. Account $page has its own frame already.
  - do: snapshot_sum(s)
    predict:
      ask: What is the sum of the snapshot's $pages accounts?
      answer: result()
      explain: It has seen neither the payment nor any transfer, and no writer had to wait for the sum.
  - do: snapshot_destroy(s)
    predict:
      ask: How many frames of data does this free?
      answer: (change(free_bytes()) + change(page_table_bytes())) / 4K
      explain: >-
        One for each page that was copied. The other frames only [lose a user](show:probe/snapshot_drop),
        which their [reference count](<term:reference count>) notes.
  - do: store(bank, 1)
    say: Page 0 has not been written since the snapshot, which is gone now.
    predict:
      ask: What does this store cost?
      choices:
        - text: Nothing
          when: change(faults()) == 0
          explain: Nobody has given the entry its write bit back.
        - {text: A fault, when: change(faults()) > 0 and change(copies()) == 0}
        - text: A fault and a copy
          when: change(copies()) > 0
          explain: For whom would the old contents be kept?
      explain: The handler finds that the frame has no other user, and [makes it writable](show:probe/region_reuse).
takeaway: |
  A snapshot copies page tables, which are 1/512 of the data. The rest is paid later, and by the writers:
  a fault, a copy and a shootdown for each page that changes while the snapshot lives.

  A database can avoid the shootdowns, if each reader flushes the one page that it is about to use.
  [See what happens](example:no-reader-invalidation) when a reader forgets.

  **This machine and your textbook.** On Linux you get this from `fork`, which is how Redis saves its data.
  A unikernel has one address space and no `fork`, so the snapshot lies at other addresses beside the original.
tasks:
  - id: history
    title: Three instants
    prompt: |
      The words `x` and `y` lie in two pages of a region, and both are 1. Use `store` and two snapshots,
      named `early` and `late`, to arrive at this table. Copy no more than three pages.

      | In | `x` is | `y` is |
      |---|---|---|
      | `early` | $amount | 1 |
      | `late` | ${amount + 1} | $balance |
      | The region | ${amount + 2} | $balance |
    setup:
      - r = region_create(16K)
      - x = r
      - y = r + $page * 4K
      - store(x, 1)
      - store(y, 1)
    allow: [store, snapshot_create]
    names: [early, late]
    checks:
      - goal: "`early` and `late` are snapshots"
        that: is_snapshot(early) and is_snapshot(late)
        otherwise: Bind each name to what `snapshot_create()` gives.
        points: 0
      - goal: They and the region hold those values
        that: >-
          word(early) == amount and word(late) == amount + 1 and word(x) == amount + 2
          and word(early + y - r) == 1 and word(late + y - r) == balance and word(y) == balance
        otherwise: >-
          Row by row they hold ${word(early)} and ${word(early + y - r)}, ${word(late)} and
          ${word(late + y - r)}, and ${word(x)} and ${word(y)}.
      - goal: "`late` shares the frame of `y` with the region, and three pages were copied"
        that: phys(late + y - r) == phys(y) and copies() == 3
        otherwise: ${copies()} were copied.
    hints:
      - A snapshot cannot be written. Put its values into the region first, and then call `early = snapshot_create()`.
      - A store copies a shared page even if it stores what is there already.
    solution:
      steps:
        - store(x, $amount)
        - early = snapshot_create()
        - store(x, ${amount + 1})
        - store(y, $balance)
        - late = snapshot_create()
        - store(x, ${amount + 2})
      explain: Six values lie in five frames. A history costs what has changed, however large the region is.
    mistakes:
      - when: copies() > 3
        say: The MMU does not compare values. Any store to a shared page copies it, so leave alone what stays the same.
        steps:
          - store(x, $amount)
          - early = snapshot_create()
          - store(x, ${amount + 1})
          - store(y, $balance)
          - late = snapshot_create()
          - store(x, ${amount + 2})
          - store(y, $balance)
  - id: prune
    title: Two snapshots must go
    prompt: |
      The region has four snapshots, `s0` to `s3`, and RAM is short. Destroy two of them, so that at
      least ${(bulk + 2) * 4K:size} come free. [The tab](show:system/snapshots) shows who shares each frame.
    setup:
      - r = region_create(32K)
      - {repeat: $pair, steps: ["store(r, ${i + 1})", "s$i = snapshot_create()"]}
      - {repeat: $bulk, do: "store(r + ${i + 1} * 4K, 1)"}
      - {repeat: 2, steps: ["store(r, ${pair + i + 1})", "s${pair + i} = snapshot_create()"]}
      - {repeat: $bulk, do: "store(r + ${i + 1} * 4K, 2)"}
      - {repeat: "${2 - pair}", steps: ["store(r, ${pair + i + 3})", "s${pair + i + 2} = snapshot_create()"]}
      - store(r, 5)
    allow: [snapshot_destroy]
    most_calls: 2
    checks:
      - goal: ${(bulk + 2) * 4K:size} have come free
        that: change(free_bytes()) >= (bulk + 2) * 4K
        otherwise: Free RAM has grown by ${change(free_bytes()):size}.
        points: 2
    hints:
      - A frame is freed with its *last* user. No single snapshot has more than one frame to itself.
      - Look for frames that two snapshots share with each other, and with nobody else.
    solution:
      steps: [{repeat: 2, do: "snapshot_destroy(s${pair + i})"}]
      explain: >-
        The first call freed almost nothing, and the second ${bulk + 1} frames of data. So no snapshot has a
        size of its own: what it costs depends on which others exist.
    mistakes:
      - when: calls(snapshot_destroy) == 2
        say: Most frames of those two have another user, and have only had their count lowered.
        steps: [snapshot_destroy(s0), snapshot_destroy(s3)]
