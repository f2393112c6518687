title: Homework <b>1</b>
seed: autumn
params:
  pages: 20..400
  hole: 2..17
  size: pages * 4K
machine: {cores: 2, memory: 64M}
steps:
  - do: a = mmap(NULL, $size, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
  - do: touch(a, $hole * 4K)
    predict:
      ask: How many faults do $hole pages take?
      answer: change(faults())
      explain: ${resident(a, size)} pages have a frame.
  - do: load(a - 4K)
    expect: SIGSEGV
    predict:
      ask: And below it?
      choices:
        - {text: Zero, when: error() == 0, explain: Not there.}
        - {text: A signal, when: error() == SIGSEGV}
tasks:
  - id: punch
    prompt: Unmap page $hole of `a`, and write 7 to its first page.
    setup:
      - a = mmap(NULL, $size, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
      - store(a, 1)
    allow: [munmap, store]
    most_calls: 3
    checks:
      - {goal: The page is gone, that: "not mapped(a + hole * 4K, 4K)", points: 2}
      - {goal: The first holds 7, that: word(a) == 7, otherwise: "It holds ${word(a)}."}
      - {goal: The rest stays, that: "mapped(a, size) >= size - 4K", points: 0}
    hints: [A page is 4K.]
    solution:
      steps: ["munmap(a + $hole * 4K, 4K)", "store(a, 7)"]
      explain: One mapping has become ${vmas()}.
    mistakes:
      - when: mapped(a, size) == 0
        say: That unmaps all of it.
        steps: ["munmap(a, $size)"]
  - id: count
    prompt: How many pages has `a`?
    setup: ["a = mmap(NULL, $size, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)"]
    asks: {count: Pages}
    checks: [{goal: The count is right, that: count == vma_size(a) / 4K, hidden: true, otherwise: No.}]
    solution: {answers: {count: vma_size(a) / 4K}}
  - id: race
    prompt: Make core 0 lose the superblock that it has found.
    allow: [mmap]
    checks: [{goal: Core 0 loses, that: "steps(superblock_lost, 0) == 1"}]
    solution:
      steps:
        - together:
            - {core: 0, do: "mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)"}
            - {core: 1, do: "mmap(NULL, 4K, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)"}
          schedule: [{core: 0, until: superblock_take}, {core: 1}, {core: 0}]
