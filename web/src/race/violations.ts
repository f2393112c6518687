// Which part of the state a broken invariant is about, read from the check's sentence.

import { frameNumber, ROW_FRAMES } from "../kernel/frames";
import type { Kernel } from "../kernel/kernel";
import { walk } from "../kernel/paging";
import { freeTree, vmaTree } from "../kernel/trees";

/** The beginning of a field's name, and a key. */
export type Subject = [fieldPrefix: string, key: bigint];

function entriesFor(kernel: Kernel, address: bigint): Subject[] {
  return walk(kernel, address)
    .entries.slice(-1)
    .map(({ key }) => ["pte.value", key]);
}

function treesOf(bucket: bigint): Subject[] {
  return [vmaTree, freeTree].map((tree) => ["tree", BigInt(tree(Number(bucket)))]);
}

const READERS: [RegExp, (value: bigint, kernel: Kernel) => Subject[]][] = [
  [/^superblock (\d+)/, (key) => [["superblock", key]]],
  [/\bnode (0x\w+)/, (key) => [["node", key]]],
  [/^tree (\d+)/, (key) => [["tree", key]]],
  [/^bucket (\d+)/, treesOf],
  [/^lock (\d+)/, (key) => [["lock", key]]],
  [
    /^frame (0x\w+)/,
    (frame) => [["frame_row", BigInt(Math.floor(frameNumber(frame) / ROW_FRAMES))]],
  ],
  [/(?:page at|for) (0x\w+)/, (address, kernel) => entriesFor(kernel, address)],
  [/LLFree child (\d+)/, (key) => [["frame_child", key]]],
  [/LLFree tree (\d+)/, (key) => [["frame_tree", key]]],
  [/record at (0x\w+)/, (key) => [["heap_page", key]]],
  [/^heap pool (\d+)/, (key) => [["heap_pool", key]]],
];

/** Empty for an invariant about totals, which no one thing breaks. */
export function subjectsOf(kernel: Kernel, violation: string): Subject[] {
  for (const [pattern, read] of READERS) {
    const value = pattern.exec(violation)?.[1];
    if (value) return read(BigInt(value), kernel);
  }
  return [];
}
