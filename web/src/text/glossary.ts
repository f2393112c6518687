// One sentence for each term on the page.

export const GLOSSARY = {
  page: "A block of 4 KiB of virtual addresses, the addresses that a program uses.",
  frame: "A block of 4 KiB of real memory, which can hold the contents of one page.",
  "page table": "The table in which the processor looks up which frame holds a page.",
  entry: "One slot of the page table: it is empty, or names a frame and what may be done with it.",
  mapping: "A range of pages that the kernel has allowed the program to use.",
  "page fault":
    "The processor stops the program and asks the kernel, since no entry allows the access.",
  kernel: "The part of the operating system that manages memory for the program.",
  core: "One processor of the machine; all cores share the same memory and page table.",
  superblock:
    "A large slice of the address space that one core owns, so that cores rarely compete.",
  reserved:
    "A superblock holds 254 while a core is claiming a run of them and may still give it back.",
  bucket: "All that one core has to manage: the VMAs and free ranges of its superblocks.",
  "outside bucket": "The bucket for all addresses that lie in no superblock.",
  "overflow zone":
    "What small superblocks leave of their area: it takes mappings that find no room in them, and belongs to the outside bucket.",
  VMA: "A virtual memory area: the kernel’s record of one mapping, with its start, size and permissions.",
  "free range": "Addresses that a bucket owns and has not handed out.",
  "red-black tree": "A search tree that stays shallow by colouring its nodes and rotating them.",
  lock: "It lets in one writer or any number of readers, and makes other cores wait.",
  slab: "A frame that the kernel has cut into tree nodes.",
  MMU: "The memory management unit: the part of the processor that translates addresses.",
  TLB: "A core’s own cache of recent translations, which a change to the page table does not update.",
  shootdown:
    "One core interrupts the others so that they drop old translations, and waits for each answer.",
  derived:
    "A TLB cannot be read, so this is worked out from each core’s recorded accesses and flushes.",
  PML4: "The root of the page table; each of its 512 entries covers 512 GiB.",
  PDPT: "The page-directory-pointer table; each of its 512 entries covers 1 GiB.",
  PD: "The page directory; each of its 512 entries covers 2 MiB.",
  PT: "The last level of the page table; each of its 512 entries names the frame of one page.",
  offset: "The low bits of an address, which pick a byte within the frame and are not translated.",
  P: "Present: the processor may use this entry.",
  W: "Writable: stores are allowed through this entry.",
  NX: "No execute: the processor refuses to run code from here.",
  PS: "Page size: this entry maps one huge page, so the walk ends here.",
  A: "Accessed: the processor has used this entry.",
  D: "Dirty: the processor has written through this entry.",
  retired: "The entry is switched off, but keeps its frame’s number until the shootdown is over.",
  hidden: "The entry is switched off because its mapping allows nothing, but it keeps its frame.",
  LLFree:
    "The allocator of frames: it uses counters and bits changed by atomic instructions, and no lock.",
  "LLFree tree": "A large piece of RAM with one counter of free frames, which a core can reserve.",
  child: "A part of an LLFree tree with its own counter and one bit for each frame.",
  reservation:
    "A core’s claim on an LLFree tree, which lets it allocate without disturbing other cores.",
  "compare-and-swap":
    "An atomic instruction that writes a word only if it still holds the expected value.",
  SIGSEGV: "The signal with which Linux stops a program that uses an address it may not use.",
  huge: "The whole child was taken at once, so its counter says so and its bits stay clear.",
  "kernel API":
    "The functions from which the kernel builds mmap, and which an application may call itself.",
  holdings:
    "The locks, ranges, VMAs and frames that the application has from the kernel API, and must give back itself.",
  handle: "The number by which the kernel API knows a lock or a VMA.",
  "held by hand": "The lock was taken by read_lock or write_lock, and stays held until unlock.",
  "taken range": "Addresses that the application has taken: they are neither free nor mapped.",
  "loose VMA": "A VMA that is in no tree, so it maps nothing until it is inserted.",
  "by hand": "The application answers for this entry, and no page fault replaces it.",
  "application’s frame": "A frame that the application must free itself, with frames_free.",
  pt_high_mutex: "The lock for the upper levels of the page table, which all buckets share.",
  "linear map": "The addresses at which all of RAM appears in order, without any VMA.",
  heap: "What malloc allocates from: pools of chunks for small sizes, and a mapping for each large one.",
  pool: "All of the heap’s pages that are cut into chunks of one size.",
  chunk: "One of the equal pieces of a heap page, which malloc hands out whole.",
  "huge page": "2 MiB that one PD entry maps to 512 neighbouring frames, with no table below it.",
  "guard page": "A page without a mapping that follows one, so that an overrun gives SIGSEGV.",
  "stale translation": "A TLB’s copy of an entry that has since been changed or cleared.",
  rollback: "A core that loses part of a run of superblocks sets its 254s back to 255.",
  deadlock: "Each core of a cycle waits for the next, so none can ever go on.",
  baseline: "The design global: one VMA tree under one lock, and one list of free frames.",
  hole: "Addresses between two VMAs; the baseline keeps no record of them and must search.",
  "page pool": "A stock of single free frames, which spares a core the list and its lock.",
  "free list": "The baseline’s runs of free frames, in one list by address under one lock.",
  "page cache": "The frames that hold pages of mapped files, up to the machine’s resident limit.",
  resident: "The page is in a frame, and not only on the disk.",
  eviction: "A resident page gives up its frame, and is written to the disk first if it is dirty.",
  FIFO: "First in, first out: the page that has been resident longest is evicted.",
  clock:
    "A hand goes round the resident pages, and evicts one that was not used since it last passed.",
  vmcache:
    "A buffer manager that gives each page of a file a fixed address, and decides itself which are resident.",
  "state word":
    "64 bits for each page of vmcache: its state, and a version that rises whenever it leaves Locked.",
  "resident set":
    "vmcache’s table of the pages that have frames, which only misses and the clock touch.",
  "B+tree":
    "A search tree of pages: leaves hold the records, and inner nodes the least key under each child.",
  surface:
    "exmap’s addresses, where a page has a frame only after an explicit alloc, and never by a fault.",
  interface:
    "One thread’s way into exmap, with a list of free frames from which the others may steal.",
  snapshot:
    "A read-only view of the region at one instant, which shares each frame until the region writes to it.",
  region: "The memory of which snapshots are taken.",
  "reference count": "How many entries lead to a frame; the last one to go frees it.",
  bootalloc: "An allocator that raises a pointer for each block, and never frees.",
  buddy:
    "The other half of the block that a block was split from; when both are free, they join again.",
  TLSF: "Two-level segregated fit: free blocks in lists by size, found by two bit scans in constant time.",
  descriptor: "tinyalloc’s record of one block, with its start and size; there are 2,048 of them.",
  segment:
    "4 MiB of mimalloc’s that one core owns, cut into pages of 64 KiB, or holding one large block.",
  phase: "One of the main stages of a call, such as finding a range or clearing the entries.",
  probe: "A marked line in the kernel, at which it records a step and can be held.",
} as const;

export type TermName = keyof typeof GLOSSARY;

/** The terms that are explained wherever a caption uses them. */
const IN_CAPTIONS: TermName[] = [
  "page fault",
  "page table",
  "page cache",
  "resident set",
  "free range",
  "compare-and-swap",
  "stale translation",
  "guard page",
  "huge page",
  "linear map",
  "kernel API",
  "chunk",
  "superblock",
  "reservation",
  "shootdown",
  "bucket",
  "mapping",
  "frame",
  "entry",
  "slab",
  "VMA",
  "MMU",
  "TLB",
  "LLFree",
  "SIGSEGV",
];
const PATTERN = new RegExp(`\\b((?:${IN_CAPTIONS.join("|")})s?|0x[0-9a-f_]+)\\b`, "i");

/** Cuts a text into pieces, and marks addresses and the first use of each term. */
export function markTerms(text: string): { text: string; term?: TermName; isCode?: boolean }[] {
  const seen = new Set<TermName>();
  return text.split(PATTERN).map((piece, index) => {
    if (index % 2 === 0) return { text: piece };
    const term = IN_CAPTIONS.find((each) => piece.toLowerCase().startsWith(each.toLowerCase()));
    if (!term || seen.has(term)) return { text: piece, isCode: !term };
    seen.add(term);
    return { text: piece, term };
  });
}
