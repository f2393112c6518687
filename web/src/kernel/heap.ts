// Reads the heap's pools, their pages and the chunks in those.

import { group } from "d3-array";
import { setBits } from "../wire/schema";
import { ascending, type Kernel } from "./kernel";
import { PAGE, pageOf } from "./paging";

const USED_WORDS = [
  "heap_page.used_0",
  "heap_page.used_1",
  "heap_page.used_2",
  "heap_page.used_3",
] as const;
const WORD_BITS = 64;

export interface HeapPage {
  /** The address of its record. */
  key: bigint;
  start: bigint;
  chunkSize: number;
}

export interface HeapPool {
  key: number;
  chunkSize: number;
  chunksUsed: number;
  /** By address. */
  pages: HeapPage[];
}

function heapPages({ table }: Kernel) {
  return table.derive("heap pages", ["heap_page.start", "heap_page.chunk_size"], () => {
    const pages = [...table.column("heap_page.start")]
      .map(([key, start]) => ({ key, start, chunkSize: table.number("heap_page.chunk_size", key) }))
      .filter(({ chunkSize }) => chunkSize > 0)
      .sort((a, b) => ascending(a.start, b.start));
    return {
      byStart: new Map(pages.map((page) => [page.start, page])),
      bySize: group(pages, (page) => page.chunkSize),
    };
  });
}

export function heapPools(kernel: Kernel): HeapPool[] {
  const { table } = kernel;
  return [...table.column("heap_pool.chunk_size")]
    .map(([key, size]) => ({
      key: Number(key),
      chunkSize: Number(size),
      chunksUsed: table.number("heap_pool.chunks_used", key),
      pages: heapPages(kernel).bySize.get(Number(size)) ?? [],
    }))
    .sort((a, b) => a.key - b.key);
}

/** The heap's page at an address of the linear map. */
export function heapPageAt(kernel: Kernel, address: bigint): HeapPage | undefined {
  return heapPages(kernel).byStart.get(pageOf(address));
}

export function chunksPerPage(chunkSize: number): number {
  return Math.min(Math.floor(Number(PAGE) / chunkSize), USED_WORDS.length * WORD_BITS);
}

export function chunkAddress({ start, chunkSize }: HeapPage, index: number): bigint {
  return start + BigInt(index * chunkSize);
}

/** The chunks whose bits are set in `word`, a value of one of a page's `used` fields. */
export function chunksIn(field: string, word: bigint): number[] {
  const first = WORD_BITS * (USED_WORDS as readonly string[]).indexOf(field);
  return first < 0 ? [] : setBits(word).map((bit) => first + bit);
}

export function usedChunks({ table }: Kernel, page: HeapPage): number[] {
  return USED_WORDS.flatMap((field) => chunksIn(field, table.get(field, page.key)));
}
