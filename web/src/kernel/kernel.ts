// The table together with what it takes to read it. Nothing in this folder decides anything
// for the kernel: it only reads the structures, and never trusts them to be well formed.

import type { Table } from "../wire/table";
import { EntryIndex } from "./paging";

export interface Geometry {
  cores: number;
  root: bigint;
  linearBase: bigint;
  superblockBase: bigint;
  superblockSize: bigint;
  superblockCount: number;
  outsideBucket: number;
  frameCount: number;
  treeFrames: number;
  childFrames: number;
}

export interface Kernel {
  table: Table;
  geometry: Geometry;
  entries: EntryIndex;
}

export interface Range {
  start: bigint;
  end: bigint;
}

export function contains(range: Range, address: bigint): boolean {
  return range.start <= address && address < range.end;
}

export function overlaps(a: Range, b: Range): boolean {
  return a.start < b.end && b.start < a.end;
}

export function ascending(a: bigint, b: bigint): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function readKernel(table: Table): Kernel {
  const geometry = {
    cores: table.number("geometry.cores"),
    root: table.get("geometry.page_table_root"),
    linearBase: table.get("geometry.linear_base"),
    superblockBase: table.get("geometry.superblock_base"),
    superblockSize: table.get("geometry.superblock_size"),
    superblockCount: table.number("geometry.superblock_count"),
    outsideBucket: table.number("geometry.outside_bucket"),
    frameCount: table.number("geometry.frame_count"),
    treeFrames: table.number("geometry.tree_frames"),
    childFrames: table.number("geometry.child_frames"),
  };
  const entries = new EntryIndex();
  table.watch("pte.value", (entry, before, after) => entries.update(entry, before, after));
  return { table, geometry, entries };
}
