// Both designs pass these probes, whose own captions speak of buckets or of LLFree.

export const BASELINE_CAPTIONS: Record<string, string> = {
  buckets_lock:
    "Take the write lock on the one VMA tree. Every fault and every mapping call, on all cores, must wait.",
  fault_find_vma:
    "Search the one VMA tree for {address}. A read lock is enough, but any mapping call on any core keeps it out.",
  owner_find: "All addresses share one VMA tree, so {address} can be in no other.",
  owners_check:
    "No core owns any addresses here, so the {size} at {address} belong to the one VMA tree.",
  page_take_frame:
    "Ask the pool of core {core} for a frame for the page at {address}. Any free one will do.",
  frames_release:
    "No TLB can lead into the {size} at {address} now, so their frames and any emptied tables are freed.",
};
