// Chooses the few pages and frames that the Basics view has room for.

import { firstFreeFrame, frameNumber } from "../kernel/frames";
import { ascending, type Kernel, type Range } from "../kernel/kernel";
import { type Entry, PAGE, pageOf, walk } from "../kernel/paging";
import { allBuckets } from "../kernel/superblocks";
import { type Node, nodesAround, vmaAt, vmaTree } from "../kernel/trees";

export interface PageRow {
  page: bigint;
  vma: Node | null;
  entry: Entry | null;
  /** How many pages are left out between the row above and this one. */
  skipped: bigint;
}

export interface FrameRow {
  number: number;
  skipped: number;
}

const PAGES_PER_RANGE = 6n;
const LAST_PAGE = (1n << 64n) - PAGE;

function distance(range: Range, address: bigint): bigint {
  if (address < range.start) return range.start - address;
  return address < range.end ? 0n : address - range.end + 1n;
}

function pagesOf({ start, end }: Range): bigint[] {
  const [first, last] = [pageOf(start), pageOf(end - 1n)];
  const count = (last - first) / PAGE + 1n;
  if (count > PAGES_PER_RANGE) return [first, first + PAGE, last];
  return Array.from({ length: Number(count) }, (_, i) => first + BigInt(i) * PAGE);
}

/** The page in hand comes first, then the call's range, then the nearest mappings. */
export function choosePages(
  kernel: Kernel,
  address: bigint,
  range: Range | null,
  room: number,
): PageRow[] {
  const vmas = allBuckets(kernel)
    .flatMap((bucket) => nodesAround(kernel, vmaTree(bucket), address, room))
    .sort((a, b) => ascending(distance(a, address), distance(b, address)))
    .slice(0, room);
  const ranges = range ? [range, ...vmas] : vmas;
  const wanted = [pageOf(address), ...ranges.flatMap(pagesOf)].filter((page) => page <= LAST_PAGE);
  const pages = new Set([...new Set(wanted)].slice(0, room));
  // Unmapped neighbours show that a mapping is a small part of the address space.
  const context = Math.min(room, Math.max(6, pages.size + 2));
  for (let below = true; pages.size < context; below = !below) {
    const sorted = [...pages].sort(ascending);
    const next = below ? (sorted[0] ?? 0n) - PAGE : (sorted.at(-1) ?? 0n) + PAGE;
    if (next >= 0n && next <= LAST_PAGE) pages.add(next);
    else if (sorted[0] === 0n && sorted.at(-1) === LAST_PAGE) break;
  }
  return [...pages].sort(ascending).map((page, index, sorted) => ({
    page,
    vma: vmaAt(kernel, page),
    entry: walk(kernel, page).leaf,
    skipped: (page - (sorted[index - 1] ?? page - PAGE)) / PAGE - 1n,
  }));
}

/** The frames that matter, and their neighbours as far as there is room. */
export function chooseFrames(kernel: Kernel, wanted: bigint[], room: number): FrameRow[] {
  const { frameCount } = kernel.geometry;
  const numbers = wanted.map(frameNumber).filter((number) => number < frameCount);
  const frames = new Set([...new Set(numbers)].slice(0, room));
  if (frames.size === 0) frames.add(firstFreeFrame(kernel));
  // A set visits what is added during the loop, so this spreads upwards from each frame.
  for (const number of frames) {
    if (frames.size < room && number + 1 < frameCount) frames.add(number + 1);
  }
  return [...frames]
    .sort((a, b) => a - b)
    .map((number, index, sorted) => ({
      number,
      skipped: number - (sorted[index - 1] ?? number - 1) - 1,
    }));
}
