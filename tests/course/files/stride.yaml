title: A small lab
summary: Touch every other page.
params: {pages: 6..40 by 2}
machine: {cores: 2, memory: 64M}
tasks:
  - id: stride
    title: Every other page
    prompt: Write `touch_alternate`, which writes to the first page of a range, the third, and so on.
    starter: stride.c
    seconds: 20
    tests:
      - goal: Half of $pages pages get a frame
        steps:
          - a = mmap(NULL, $pages * 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - touch_alternate(a, $pages * 4K)
        checks:
          - that: resident(a, pages * 4K) == pages / 2 and resident(a)
            otherwise: ${resident(a, pages * 4K)} have one.
        points: 2
      - goal: An odd number of pages
        hidden: true
        steps:
          - secret = mmap(NULL, 12K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)
          - touch_alternate(secret, 12K)
          - {do: "mincore(secret, 12K)", expect: 2}
    solution: {code: stride-solution.c, explain: Only a page that is used gets a frame.}
