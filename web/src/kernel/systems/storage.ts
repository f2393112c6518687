// Reads the files, their mappings and the page cache.

import { FIELDS, type Field } from "../../wire/schema";
import { ascending, contains, type Kernel, type Range } from "../kernel";
import { PAGE } from "../paging";
import type { LeafReader } from "./leaves";
import { surfaceOf, vmcacheRange } from "./vmcache";

export interface DiskFile {
  descriptor: number;
  name: bigint;
  firstBlock: number;
  blocks: number;
}

/** Addresses that show a run of the disk's blocks. */
export interface FileView extends Range {
  descriptor: number;
  firstBlock: number;
  kind: "shared" | "private" | "vmcache" | "exmap";
}

export interface CachedPage {
  slot: number;
  block: number;
  frame: bigint;
  arrival: number;
}

export function filesOf({ table }: Kernel): DiskFile[] {
  return [...table.column("file.blocks").keys()].sort(ascending).map((key) => ({
    descriptor: Number(key),
    name: table.get("file.name", key),
    firstBlock: table.number("file.first_block", key),
    blocks: table.number("file.blocks", key),
  }));
}

export function fileOfBlock(kernel: Kernel, block: number): DiskFile | undefined {
  return filesOf(kernel).find((file) => block >= file.firstBlock && block < endOf(file));
}

export const endOf = ({ firstBlock, blocks }: DiskFile): number => firstBlock + blocks;

const VIEW_FIELDS = (Object.keys(FIELDS) as Field[]).filter((field) =>
  /^(file_mapping\.|(vmcache|exmap)\.(start|size|pages|file|on_exmap))/.test(field),
);

export function fileViews(kernel: Kernel): FileView[] {
  const { table } = kernel;
  function viewOf(kind: FileView["kind"], range: Range, file: bigint, offset = 0n): FileView {
    const firstBlock = table.number("file.first_block", file) + Number(offset / PAGE);
    return { ...range, kind, descriptor: Number(file), firstBlock };
  }
  return table.derive("file views", VIEW_FIELDS, () => {
    const mappings = [...table.column("file_mapping.size")].map(([key, size]) => {
      const read = (field: Field) => table.get(field, key);
      const start = read("file_mapping.start");
      return viewOf(
        read("file_mapping.shared") ? "shared" : "private",
        { start, end: start + size },
        read("file_mapping.file"),
        read("file_mapping.offset"),
      );
    });
    const exmap = table.get("vmcache.on_exmap") ? 0n : table.get("exmap.file");
    return [
      ...mappings.sort((a, b) => ascending(a.start, b.start)),
      viewOf("vmcache", vmcacheRange(kernel), table.get("vmcache.file")),
      viewOf("exmap", surfaceOf(kernel), exmap),
    ].filter(({ descriptor }) => table.get("file.blocks", descriptor) !== 0n);
  });
}

/** The block that an address shows. A mapping may reach past the end of its file. */
export function blockAt(kernel: Kernel, address: bigint): number | null {
  const view = fileViews(kernel).find((each) => contains(each, address));
  if (!view) return null;
  const block = view.firstBlock + Number((address - view.start) / PAGE);
  return fileOfBlock(kernel, block)?.descriptor === view.descriptor ? block : null;
}

export function addressesOf(kernel: Kernel, block: number): bigint[] {
  return fileViews(kernel).flatMap((view) => {
    const address = view.start + BigInt(block - view.firstBlock) * PAGE;
    const read = (field: Field) => kernel.table.number(field, view.descriptor);
    const isInFile = () => block < read("file.first_block") + read("file.blocks");
    return contains(view, address) && isInFile() ? [address] : [];
  });
}

/** By their block, the oldest first. */
export function cachedPages({ table }: Kernel): ReadonlyMap<number, CachedPage> {
  const fields: Field[] = ["cached_page.block", "cached_page.frame", "cached_page.arrival"];
  return table.derive("cached pages", fields, () => {
    const pages = [...table.column("cached_page.block")].map(([slot, block]) => ({
      slot: Number(slot),
      block: Number(block),
      frame: table.get("cached_page.frame", slot),
      arrival: table.number("cached_page.arrival", slot),
    }));
    return new Map(pages.sort((a, b) => a.arrival - b.arrival).map((page) => [page.block, page]));
  });
}

export function cachedPageIn(kernel: Kernel, frame: bigint): CachedPage | undefined {
  for (const page of cachedPages(kernel).values()) if (page.frame === frame) return page;
  return undefined;
}

/** What the MMU has left in all entries that lead to a cached page, and what the cache has kept. */
export function bitsOf(kernel: Kernel, page: CachedPage, leafOf: LeafReader) {
  const leaves = addressesOf(kernel, page.block)
    .map(leafOf)
    .filter((leaf) => leaf?.frame === page.frame);
  const wasDirty = kernel.table.get("cached_page.dirty", page.slot) !== 0n;
  return {
    accessed: leaves.some((leaf) => leaf?.accessed),
    dirty: wasDirty || leaves.some((leaf) => leaf?.dirty),
  };
}
