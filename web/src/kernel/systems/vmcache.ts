// Reads vmcache's state words and its resident set, and the exmap that it may lie on.

import { group } from "d3-array";
import { part } from "../../wire/schema";
import { contains, type Kernel, type Range } from "../kernel";
import { PAGE } from "../paging";

const HOLDS_PER_CORE = 16;
const NAMED_STATES: Record<number, PageState> = {
  0: "Unlocked",
  253: "Locked",
  254: "Marked",
  255: "Evicted",
};

export type PageState = "Unlocked" | "Shared" | "Locked" | "Marked" | "Evicted";

export interface StateWord {
  state: PageState;
  readers: number;
  version: number;
}

export interface VmPage extends StateWord {
  /** The first of its identifiers, which has the word. */
  id: number;
  span: number;
  dirty: boolean;
  /** The cores that keep it fixed between calls. */
  holders: number[];
}

export function vmcacheRange({ table }: Kernel): Range {
  const start = table.get("vmcache.start");
  return { start, end: start + table.get("vmcache.pages") * PAGE };
}

export function surfaceOf({ table }: Kernel): Range {
  const start = table.get("exmap.start");
  return { start, end: start + table.get("exmap.size") };
}

export const pageCount = ({ start, end }: Range): number => Number((end - start) / PAGE);
export const pageAddress = ({ start }: Range, page: number): bigint => start + BigInt(page) * PAGE;

export function pageIn(range: Range, address: bigint): number | null {
  return contains(range, address) ? Number((address - range.start) / PAGE) : null;
}

export function readStateWord(word: bigint): StateWord {
  const byte = part("vmcache_page.word", "state", word);
  const state = NAMED_STATES[byte] ?? "Shared";
  const version = part("vmcache_page.word", "version", word);
  return { state, readers: state === "Shared" ? byte : 0, version };
}

export const coreOfHold = (key: bigint): number => Math.floor(Number(key) / HOLDS_PER_CORE);

function holdsByPage({ table }: Kernel) {
  return table.derive("vmcache holds", ["vmcache_hold.page_plus_one"], () =>
    group(table.column("vmcache_hold.page_plus_one"), ([, plusOne]) => Number(plusOne) - 1),
  );
}

/** For each identifier that is only a part, the page that covers it. */
function owners({ table }: Kernel): Map<number, number> {
  return table.derive("vmcache parts", ["vmcache_page.shape"], () => {
    const found = new Map<number, number>();
    const shapes = table.column("vmcache_page.shape");
    for (const [first, shape] of shapes) {
      const more = Math.min(part("vmcache_page.shape", "more_pages", shape), shapes.size);
      for (let i = 1; i <= more; i++) found.set(Number(first) + i, Number(first));
    }
    return found;
  });
}

/** The page that covers an identifier. */
export function readPage(kernel: Kernel, identifier: number): VmPage {
  const id = owners(kernel).get(identifier) ?? identifier;
  const shape = kernel.table.get("vmcache_page.shape", id);
  const holds = holdsByPage(kernel).get(id) ?? [];
  return {
    ...readStateWord(kernel.table.get("vmcache_page.word", id)),
    id,
    span: 1 + part("vmcache_page.shape", "more_pages", shape),
    dirty: part("vmcache_page.shape", "dirty", shape) === 1,
    holders: [...new Set(holds.map(([key]) => coreOfHold(key)))].sort((a, b) => a - b),
  };
}

/** As in guest/apps/vmcache/resident_set.h. */
export function slotCount({ table }: Kernel): number {
  return Math.ceil(1.5 * table.number("vmcache.pool"));
}

export function pageInSlot({ table }: Kernel, slot: number): number | null {
  const plusOne = table.number("vmcache_slot.page_plus_one", slot);
  return plusOne === 0 ? null : plusOne - 1;
}

/** For each page of the resident set, its slot. */
export function residentSlots({ table }: Kernel): ReadonlyMap<number, number> {
  return table.derive("resident set", ["vmcache_slot.page_plus_one"], () => {
    const slots = [...table.column("vmcache_slot.page_plus_one")];
    return new Map(slots.map(([slot, plusOne]) => [Number(plusOne) - 1, Number(slot)]));
  });
}
