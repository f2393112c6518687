// Texts to start from.

export const NEW_SCENARIO = `title: Untitled
machine: {cores: 2}
steps:
  - do: a = mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: Four pages, and no frame yet.
  - do: store(a, 7)
  - {core: 1, do: "load(a)", expect: 7}
`;

export const SMALL_LESSON = `title: Frames on demand
summary: A page gets its frame when it is first used.
params:                       # each student draws their own
  pages: 4..9
machine: {cores: 2}
view: basics
description: We map $pages pages, and use one of them.
steps:
  - do: a = mmap(NULL, \${pages * 4K:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    say: This hands out addresses, and no RAM.
  - do: store(a, 7)
    predict:                  # asked before the step, and answered by the kernel
      ask: How many of the $pages pages have a frame afterwards?
      answer: resident(a, pages * 4K)
takeaway: RAM is spent page by page.
tasks:
  - id: last-page
    title: The last page
    prompt: Give the last of the $pages pages at \`a\` a frame, and no other.
    setup:
      - a = mmap(NULL, \${pages * 4K:size}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
    allow: [load, store, touch]
    checks:                   # on the kernel's state, after the student's calls
      - goal: Only the last page has a frame
        that: resident(a + (pages - 1) * 4K) == 1 and resident(a, pages * 4K) == 1
    hints: [Pages lie 4K apart.]
    solution:
      steps:
        - store(a + \${(pages - 1) * 4K:size}, 1)
    mistakes:                 # typical wrong answers, each with an example to rehearse
      - when: failures(SIGSEGV) > 0
        say: That is past the end. The first page is at \`a\` itself.
        steps:
          - {do: "store(a + \${pages * 4K:size}, 1)", expect: SIGSEGV}
`;

/** What completing these keys inserts. A tab stands for one level of indentation. */
export const SKELETONS: Record<string, string> = {
  predict: "predict:\n\task: #{How many pages have a frame?}\n\tanswer: #{resident(a, 16K)}",
  tasks: [
    "tasks:",
    "\t- id: #{first}",
    "\t\tprompt: #{What to do.}",
    "\t\tallow: [#{mmap}]",
    "\t\tchecks:",
    "\t\t\t- goal: #{What must be achieved}",
    "\t\t\t\tthat: #{vmas() == 1}",
  ].join("\n"),
};
