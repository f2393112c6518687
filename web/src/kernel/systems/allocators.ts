// Reads the structures of bootalloc, TLSF and tinyalloc, as guest/apps/heaps lays them out.

import { type Field, part } from "../../wire/schema";
import type { Kernel, Range } from "../kernel";
import { type Block, covering, heapRegion, heldBlocks, heldIn, listFrom, UNIT } from "./blocks";

export const HEADER = 16n;
export const TLSF_COLUMNS = 32;
/** The key of the bitmap that has a bit for each row. */
export const TLSF_ROWS = 24;
const TLSF_SMALL = BigInt(TLSF_COLUMNS) * UNIT;
const TINY_RECORDS = 2048n * 24n;

function derived(kernel: Kernel, fields: Field[], compute: () => Block[]): Block[] {
  return kernel.table.derive(`blocks by ${fields}`, ["heap_row.starts", ...fields], compute);
}

export function bootBlocks(kernel: Kernel): Block[] {
  const { table } = kernel;
  return derived(kernel, ["boot_block.size", "bootalloc.top"], () => {
    const region = heapRegion(kernel);
    const blocks = [...table.column("boot_block.size")].map(([at, size]): Block => {
      const range = { start: at + HEADER, end: at + HEADER + size };
      return { ...range, header: HEADER, kind: heldIn(kernel, range) ? "used" : "lost" };
    });
    blocks.push({ kind: "untouched", start: table.get("bootalloc.top"), end: region.end });
    return covering(region, blocks, "lost");
  });
}

export function tlsfSize(word: bigint): bigint {
  return BigInt(part("tlsf_block.size", "units", word)) * UNIT;
}

export function tlsfBlockAt(kernel: Kernel, start: bigint): Block {
  const word = kernel.table.get("tlsf_block.size", start - HEADER);
  const range = { start, end: start + tlsfSize(word) };
  const isFree = part("tlsf_block.size", "free", word) === 1;
  const kind = isFree ? "free" : heldIn(kernel, range) ? "used" : "busy";
  return { ...range, header: HEADER, kind };
}

export function tlsfBlocks(kernel: Kernel): Block[] {
  return derived(kernel, ["tlsf_block.size"], () => {
    const { start, end } = heapRegion(kernel);
    const headers = [...kernel.table.column("tlsf_block.size").keys()];
    const blocks = headers.map((at) => tlsfBlockAt(kernel, at + HEADER));
    return covering({ start, end: end - HEADER }, blocks, "other");
  });
}

/** The smallest size in a list, which is numbered 32 × row + column. */
export function tlsfLeast(list: number): bigint {
  const [row, column] = [Math.floor(list / TLSF_COLUMNS), BigInt(list % TLSF_COLUMNS)];
  return row === 0 ? column * UNIT : (TLSF_SMALL + column * UNIT) << BigInt(row - 1);
}

export function tlsfListFor(size: bigint): number {
  const row = size < TLSF_SMALL ? 0 : (size / TLSF_SMALL).toString(2).length;
  const width = UNIT << BigInt(Math.max(row - 1, 0));
  return row * TLSF_COLUMNS + Number((size - tlsfLeast(row * TLSF_COLUMNS)) / width);
}

export function tlsfList(kernel: Kernel, list: number): bigint[] {
  return listFrom(kernel, kernel.table.get("tlsf_list.first", list), "tlsf_links.next");
}

export type TinyList = "used" | "free" | "fresh";

export function tinyList(kernel: Kernel, list: TinyList): bigint[] {
  const { table } = kernel;
  return table.derive(`tiny ${list}`, [`tinyalloc.${list}`, "tiny_block.next"], () =>
    listFrom(kernel, table.get(`tinyalloc.${list}`), "tiny_block.next"),
  );
}

export function tinyRange({ table }: Kernel, descriptor: bigint): Range {
  const start = table.get("tiny_block.start", descriptor);
  return { start, end: start + table.get("tiny_block.size", descriptor) };
}

export function tinyBlocks(kernel: Kernel): Block[] {
  const { table } = kernel;
  const fields: Field[] = ["tiny_block.size", "tiny_block.next", "tinyalloc.free", "tinyalloc.top"];
  return derived(kernel, fields, () => {
    const region = heapRegion(kernel);
    const free = new Set(tinyList(kernel, "free"));
    const blocks = [...table.column("tiny_block.size").keys()].map((descriptor): Block => {
      const range = tinyRange(kernel, descriptor);
      const kind = free.has(descriptor) ? "free" : heldIn(kernel, range) ? "used" : "busy";
      return { ...range, kind };
    });
    blocks.push(
      { kind: "records", start: region.start, end: region.start + TINY_RECORDS },
      { kind: "untouched", start: table.get("tinyalloc.top"), end: region.end },
    );
    return covering(region, blocks, "other");
  });
}

/** Of the user's own allocator, only what it has handed out is known. */
export function ownBlocks(kernel: Kernel): Block[] {
  return derived(kernel, [], () => covering(heapRegion(kernel), heldBlocks(kernel), "other"));
}
