// Reads mimalloc's segments, their pages, and each page's three lists.

import type { Field } from "../../wire/schema";
import { contains, type Kernel, type Range } from "../kernel";
import { byStart, listFrom } from "./blocks";

const SMALL_PAGE = 65536n;

export const MI_LISTS = ["free", "local_free", "thread_free"] as const;
export type MiList = (typeof MI_LISTS)[number];

export interface Segment extends Range {
  owner: number;
  /** The size of its one block, or 0 if it has pages. */
  large: bigint;
}

export interface MiPage extends Range {
  key: bigint;
  blockSize: bigint;
  capacity: number;
  cut: number;
  used: number;
}

export function segmentsOf({ table }: Kernel): Segment[] {
  return [...table.column("mi_segment.size")]
    .map(([start, size]) => ({
      start,
      end: start + size,
      owner: table.number("mi_segment.owner", start),
      large: table.get("mi_segment.large", start),
    }))
    .sort(byStart);
}

export function pagesOf({ table }: Kernel, segment: Segment): MiPage[] {
  return [...table.column("mi_page.block_size")]
    .filter(([key]) => contains(segment, key))
    .map(([key, blockSize]) => {
      const read = (field: Field) => table.get(field, key);
      const start = read("mi_page.start");
      const end = (start & -SMALL_PAGE) + SMALL_PAGE;
      const [cut, used] = [Number(read("mi_page.cut")), Number(read("mi_page.used"))];
      return { key, start, end, blockSize, capacity: Number((end - start) / blockSize), cut, used };
    })
    .sort(byStart);
}

export function miList(kernel: Kernel, page: MiPage, list: MiList): bigint[] {
  return listFrom(kernel, kernel.table.get(`mi_page.${list}`, page.key), "mi_block.next");
}
