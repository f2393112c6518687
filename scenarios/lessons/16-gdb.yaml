# yaml-language-server: $schema=../scenario.schema.json
version: 1
title: Find the bug with gdb
summary: A word has changed, and nobody meant to change it. Who did?
minutes: 25
params:
  slots: [37, 41, 43, 47]
  stride: 7..29
  culprit: 9..33
  first: slots * 40 - culprit * stride
  rounds: slots - 1
machine: {cores: 1, app: code/tally.c}
view: {name: kernel, detail: phase, layers: [walk, frames]}
description: |
  The picture shows the kernel's structures at chosen moments, called [probes](term:probe). Local
  variables, and all that happens between two probes, are not in it. For those there is a debugger.

  A small C program is linked into this kernel. Its function `tally` counts keys into a table of $slots
  counters. Right behind the table, in the same page, lies somebody's bank balance.
steps:
  - do: counts = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: balance = counts + $slots * 8
  - do: store(balance, 1000)
  - do: tally(counts, $slots, $first, $stride, $rounds)
    say: Count $rounds keys.
    predict:
      ask: "`tally` has a bug: once, it writes past the table's end. What stops it?"
      choices:
        - text: A page fault, with SIGSEGV
          when: error() == SIGSEGV
          explain: The MMU knows pages, and this one is writable to its last byte.
        - text: The kernel, which checks the VMA
          when: error() != 0 and error() != SIGSEGV
          explain: The kernel runs only at a fault. It sees no other access.
        - {text: Nothing, when: error() == 0}
      explain: The call returns happily. No VMA, entry or frame has changed hands.
  - do: total(counts, $slots)
    expect: ${rounds - 1}
    say: We counted $rounds keys, and the counters add up to ${rounds - 1}.
  - do: load(balance)
    expect: 1001
    say: Here is the missing one. The picture can show *that* the word changed, but not which line did it, or why.
takeaway: |
  Paging protects pages, and not the objects in them. To catch a stray write in the act, set a
  **watchpoint**: the processor then stops right after any instruction that changes that word.

  | In gdb | Does |
  |---|---|
  | `watch -l *(long *)ADDRESS` | Stops when that word changes |
  | `continue`, `next` | Runs on; runs one line |
  | `backtrace`, `info locals` | Who called; the variables |
  | `vm walk ADDRESS` | The page table, read by gdb |

  It works on the kernel as well. At any step of any lesson, **Open gdb here** stops on that step's line.
tasks:
  - id: catch
    title: Catch it in the act
    prompt: |
      Here the table is still empty. Press [gdb](show:ui/gdb), and type these lines into its terminal.

      ```
      watch -l *(long *)$$address("balance")
      vm call tally(counts, $slots, $first, $stride, $rounds)
      ```

      gdb stops just after the guilty line. Read the variables there. To try once more, close gdb and start over.
    setup:
      - counts = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      - balance = counts + $slots * 8
      - store(balance, 1000)
    asks:
      round: What is `round`?
      key: What is `key`?
      slot: What is `slot`?
    checks:
      - {goal: The round, that: round == culprit, otherwise: "`info locals` shows it."}
      - {goal: The key and its slot, that: key == slots * 40 and slot == slots, otherwise: "`print key` and `print slot` show them."}
    hints:
      - "`$$address(\"balance\")` is the value that the console knows as `balance`. gdb answers `Hardware watchpoint 1`."
      - After `Old value = 1000` and `New value = 1001`, type `print round`.
    solution:
      answers: {round: culprit, key: slots * 40, slot: slots}
      explain: A table of $slots counters has the slots 0 to ${slots - 1}. What is special about ${slots * 40}?
    mistakes:
      - when: round == culprit + 1 or key == slots * 40 + stride
        say: That is one round late. Read the variables where the watchpoint stops, before any `next`.
        answers: {round: culprit + 1, key: slots * 40 + stride, slot: slots}
  - id: mend
    title: Mend it
    prompt: |
      Now change the program, so that every key is counted in its right slot: the remainder of the key
      divided by the number of slots.
    starter: code/tally.c
    tests:
      - goal: The balance stays, and every key is counted
        steps:
          - counts = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - store(counts + $slots * 8, 1000)
          - tally(counts, $slots, $first, $stride, $rounds)
          - {do: "load(counts + $slots * 8)", expect: 1000, say: That is the balance.}
          - {do: "total(counts, $slots)", expect: $rounds, say: A key has not been counted.}
      - goal: Multiples of the table's size go to slot 0
        steps:
          - counts = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - tally(counts, 8, 0, 4, 10)
          - {do: load(counts), expect: 5, say: "The keys 0, 8, 16, 24 and 32 belong there."}
          - {do: "load(counts + 4 * 8)", expect: 5}
    hints: ["What does `slot_of` return when the key equals `slots`?"]
    solution:
      code: code/tally-solution.c
      explain: One character was missing. The write that did the damage was on a line with nothing wrong in it.
    mistakes:
      - say: Skipping the bad slot saves the balance, but loses the key.
        code: code/tally-skipping.c
