// The scenarios behind the pictures of the systems, each with the title of the step that is shown.

const SMALL = { cores: 2, memory: "64M" };
const lines = (...calls: string[]) => calls.map((call) => ({ do: call }));
const KEYS = [38, 75, 15, 52, 89, 29, 66, 6, 43, 80, 20, 57, 94, 34, 71];

export const SYSTEM_SCENES = {
  storage: {
    title: "Twelve pages in six frames",
    description:
      "The cache is full, so each new page needs a victim. A dirty one is written first.",
    machine: { ...SMALL, disk: "1M", resident_limit: 6 },
    steps: lines(
      'log = open("log", 16K)',
      'fd = open("data", 48K)',
      "a = mmap(NULL, 48K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)",
      ...["store(a, 10)", "load(a + 4K)", "store(a + 8K, 22)", "store(a + 12K, 33)"],
      ...["load(a + 16K)", "load(a + 20K)", "store(a + 24K, 66)", "load(a + 4K)"],
      ...["load(a + 16K)", "load(a + 36K)"],
    ),
    stopAt: "Write to the disk",
  },
  vmcache: {
    title: "A B+tree in vmcache",
    description: "A full node is split while it, its parent and the new page are Locked.",
    machine: { ...SMALL, cores: 1, disk: "1M" },
    steps: lines(
      'fd = open("table", 64K)',
      "base = vmcache_create(fd, 7, VMCACHE_EXMAP)",
      "btree_open(4)",
      ...KEYS.map((key) => `btree_insert(${key}, 1)`),
    ),
    stopAt: "Split a node",
  },
  snapshots: {
    title: "Two snapshots of seven accounts",
    description:
      "A transfer copies only the pages that it writes. Each snapshot still sums to 700.",
    machine: SMALL,
    steps: lines(
      "r = region_create(28K, SNAPSHOT_PARALLEL|SNAPSHOT_READER_INVALIDATION)",
      ...[0, 1, 2, 3, 4, 5, 6].map((page) => `store(r + ${4 * page}K, 100)`),
      "s = snapshot_create()",
      "region_transfer(r, r + 8K, 30)",
      "t = snapshot_create()",
      "region_transfer(r + 8K, r + 20K, 5)",
    ),
    stopAt: "Point to the copy",
  },
  heaps: {
    title: "TLSF splits a free block",
    description: "Two bit scans find a list whose blocks are all large enough.",
    machine: { ...SMALL, heap: "tlsf", heap_size: "1M" },
    steps: lines(
      ...["a = malloc(100)", "b = malloc(200)", "c = malloc(48)", "d = malloc(3000)"],
      ...["e = malloc(64)", "f = malloc(200)", "g = malloc(600)"],
      ...["free(b)", "free(f)", "free(d)", "h = malloc(900)"],
    ),
    stopAt: "Split off the rest",
  },
};
