// A heap's region as blocks in the order of their addresses, and the lists that link them.

import { bisector } from "d3-array";
import { type Field, nameOf, setBits } from "../../wire/schema";
import { ascending, type Kernel, type Range } from "../kernel";

export const UNIT = 16n;
const ROW_UNITS = 64n;
const FULL_ROW = (1n << ROW_UNITS) - 1n;

/** `busy` is in the allocator's hands, `lost` is never used again, and `records` are its own. */
export type BlockKind = "used" | "free" | "busy" | "lost" | "records" | "untouched" | "other";

export interface Block extends Range {
  kind: BlockKind;
  /** The bytes of header that stand before `start`. */
  header?: bigint;
}

export const sizeOf = ({ start, end }: Range): bigint => end - start;
export const byStart = (a: Range, b: Range): number => ascending(a.start, b.start);

export function heapRegion({ table }: Kernel): Range {
  const start = table.get("heap.start");
  return { start, end: start + table.get("heap.size") };
}

export function allocatorOf({ table }: Kernel): string {
  return nameOf("heap.kind", table.get("heap.kind"));
}

/** The address of a bit of the ledger. */
export function addressInLedger({ table }: Kernel, row: bigint, bit: number): bigint {
  return table.get("heap.start") + (row * ROW_UNITS + BigInt(bit)) * UNIT;
}

export function placeInLedger({ table }: Kernel, address: bigint): { row: bigint; bit: bigint } {
  const unit = (address - table.get("heap.start")) / UNIT;
  return { row: unit / ROW_UNITS, bit: 1n << (unit % ROW_UNITS) };
}

/** A block ends where the next one starts, or where nothing is used. */
function endOfHeld(kernel: Kernel, firstRow: bigint, firstBit: number): bigint {
  const { table } = kernel;
  for (let [row, from] = [firstRow, BigInt(firstBit + 1)]; ; row++, from = 0n) {
    const unused = FULL_ROW ^ table.get("heap_row.used", row);
    const endings = ((table.get("heap_row.starts", row) | unused) >> from) << from;
    if (endings) return addressInLedger(kernel, row, Math.log2(Number(endings & -endings)));
  }
}

/** What the program holds, by the ledger, whatever the allocator believes. */
export function heldBlocks(kernel: Kernel): Block[] {
  const { table } = kernel;
  return table.derive("held blocks", ["heap_row.starts", "heap_row.used"], () =>
    [...table.column("heap_row.starts")]
      .sort(([a], [b]) => ascending(a, b))
      .flatMap(([row, starts]) =>
        setBits(starts).map((bit) => ({
          kind: "used" as const,
          start: addressInLedger(kernel, row, bit),
          end: endOfHeld(kernel, row, bit),
        })),
      ),
  );
}

const byEnd = bisector((block: Range, address: bigint) => ascending(block.end, address));

/** The first of the sorted blocks that ends above an address. */
export function indexFrom(blocks: readonly Range[], address: bigint): number {
  return byEnd.right(blocks, address);
}

/** The first block of the program's that lies in a range. */
export function heldIn(kernel: Kernel, { start, end }: Range): Block | undefined {
  const held = heldBlocks(kernel);
  const block = held[indexFrom(held, start)];
  return block && block.start < end ? block : undefined;
}

/** Sorts the blocks, and fills what lies between them. */
export function covering(region: Range, blocks: Block[], gap: BlockKind): Block[] {
  const all: Block[] = [];
  let reached = region.start;
  for (const block of blocks.toSorted(byStart)) {
    const from = block.start - (block.header ?? 0n);
    if (from > reached) all.push({ kind: gap, start: reached, end: from });
    if (block.end > block.start) all.push(block);
    if (block.end > reached) reached = block.end;
  }
  return reached < region.end ? [...all, { kind: gap, start: reached, end: region.end }] : all;
}

/** The records of a linked list. A damaged one ends where it comes round again. */
export function listFrom({ table }: Kernel, first: bigint, next: Field): bigint[] {
  const seen = new Set<bigint>();
  for (let at = first; at !== 0n && !seen.has(at); at = table.get(next, at)) seen.add(at);
  return [...seen];
}
