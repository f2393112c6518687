// The rows of the table whose changes concern what is selected.

import type { Change } from "../wire/table";
import { flippedFrames } from "./focus";
import { frameNumber, ROW_FRAMES } from "./frames";
import { chunksIn } from "./heap";
import { contains, type Kernel } from "./kernel";
import { pageOf } from "./paging";
import type { Place, Selection } from "./place";
import { superblockOf } from "./superblocks";
import { heapRegion, placeInLedger } from "./systems/blocks";
import { pageIn, vmcacheRange } from "./systems/vmcache";
import { freeTree, nodeAt, takenAt, takenTree, vmaTree } from "./trees";

export interface Concern {
  /** An entity, or one of its fields. */
  prefix: string;
  key: bigint;
  /** Narrows it down, where a value also describes other things. */
  matches?(change: Change): boolean;
}

/** Each word costs a request, so only so many of a frame's are asked about. */
const MOST_WORDS = 16;

function wordsIn({ words }: Kernel, physical: bigint): Concern[] {
  const keys = new Set([physical & -8n, ...(words.get(pageOf(physical)) ?? [])]);
  return [...keys].slice(0, MOST_WORDS).map((key) => ({ prefix: "word", key }));
}

function ofFrame(kernel: Kernel, frame: bigint): Concern[] {
  const key = BigInt(Math.floor(frameNumber(frame) / ROW_FRAMES));
  const matches = (change: Change) => flippedFrames(change).includes(frame);
  const rows = ["frame_row", "lent_row"].map((prefix) => ({ prefix, key, matches }));
  return [...rows, ...wordsIn(kernel, frame)];
}

function ofAddress(kernel: Kernel, { address, bucket, vma, heapPage, walk }: Place): Concern[] {
  const found = walk.physical === null ? [] : wordsIn(kernel, walk.physical);
  if (heapPage) {
    const chunk = Math.floor(Number(address - heapPage.start) / heapPage.chunkSize);
    const matches = ({ field, before, after }: Change) =>
      chunksIn(field, before ^ after).includes(chunk);
    return [...found, { prefix: "heap_page", key: heapPage.key, matches }];
  }
  const page = pageIn(vmcacheRange(kernel), address);
  if (page !== null) found.push({ prefix: "vmcache_page", key: BigInt(page) });
  if (contains(heapRegion(kernel), address)) {
    const { row, bit } = placeInLedger(kernel, address);
    const matches = ({ before, after }: Change) => ((before ^ after) & bit) !== 0n;
    return [...found, { prefix: "heap_row.used", key: row, matches }];
  }
  const node = vma ?? takenAt(kernel, address) ?? nodeAt(kernel, freeTree(bucket), address);
  for (const field of ["kind", "start", "size", "prot", "flags"]) {
    if (node) found.push({ prefix: `node.${field}`, key: node.key });
  }
  const superblock = superblockOf(kernel, address);
  if (superblock !== null) found.push({ prefix: "superblock", key: BigInt(superblock) });
  const entry = walk.entries.at(-1);
  if (entry) found.push({ prefix: "pte.value", key: entry.key });
  return found;
}

export function concerns(kernel: Kernel, place: Place, selection: Selection | null): Concern[] {
  if (selection?.kind === "frame") return ofFrame(kernel, selection.value);
  if (selection?.kind !== "bucket") return ofAddress(kernel, place);
  return [vmaTree, freeTree, takenTree].flatMap((tree) =>
    ["tree", "lock"].map((prefix) => ({ prefix, key: BigInt(tree(place.bucket)) })),
  );
}
