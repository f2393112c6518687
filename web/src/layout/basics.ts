// Chooses the few pages and frames that the Basics view has room for.

import { sort } from "d3-array";
import { firstFreeFrame, frameAddress, frameNumber, mapperOf } from "../kernel/frames";
import { ascending, type Kernel, type Range } from "../kernel/kernel";
import {
  type Entry,
  HUGE_FRAMES,
  HUGE_PAGE,
  isKernelAddress,
  PAGE,
  pageOf,
  walk,
} from "../kernel/paging";
import { allBuckets, bucketOf } from "../kernel/superblocks";
import { type Node, nodesAround, vmaAt, vmaTree } from "../kernel/trees";

export interface PageRow {
  page: bigint;
  /** A 2 MiB page is one row. */
  size: bigint;
  vma: Node | null;
  entry: Entry | null;
  frame: bigint | null;
  /** How many pages are left out between the row above and this one. */
  skipped: bigint;
}

export interface FrameRow {
  number: number;
  /** The frames of a 2 MiB page are one row. */
  count: number;
  skipped: number;
}

const PAGES_PER_RANGE = 6n;
/** A longer mapping is not searched for pages that have a frame. */
const PAGES_SEARCHED = 64n;
/** The gaps between scattered rows need about this many rows' room. */
const ROOM_FOR_GAPS = 3;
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

function pagesWithFrames(kernel: Kernel, { start, end }: Range): bigint[] {
  const count = (end - start) / PAGE;
  if (count > PAGES_SEARCHED) return [];
  const pages = Array.from({ length: Number(count) }, (_, i) => start + BigInt(i) * PAGE);
  return pages.filter((page) => walk(kernel, page).physical !== null);
}

function pageAt(kernel: Kernel, address: bigint): Range {
  const isHuge = walk(kernel, address).leaf?.level === 2 && !isKernelAddress(kernel, address);
  const size = isHuge ? HUGE_PAGE : PAGE;
  return { start: address & -size, end: (address & -size) + size };
}

/** Takes the VMAs of the address's own bucket, and of the nearest others while there is room. */
function nearestVmas(kernel: Kernel, address: bigint, room: number): Node[] {
  const own = bucketOf(kernel, address);
  const away = (bucket: number) => {
    const root = kernel.table.get("tree.root", vmaTree(bucket));
    return bucket === own ? -1 : Math.abs(Number(kernel.table.get("node.start", root) - address));
  };
  const vmas: Node[] = [];
  for (const bucket of sort(allBuckets(kernel), away)) {
    if (vmas.length < room) vmas.push(...nodesAround(kernel, vmaTree(bucket), address, room));
  }
  return vmas.sort((a, b) => ascending(distance(a, address), distance(b, address))).slice(0, room);
}

/** The page in hand comes first, then the call's range, the nearest mappings, and used pages. */
export function choosePages(
  kernel: Kernel,
  address: bigint,
  range: Range | null,
  room: number,
): PageRow[] {
  const vmas = nearestVmas(kernel, address, room);
  const ranges = range ? [range, ...vmas] : vmas;
  const pages = new Set<bigint>();
  for (const page of [address, ...ranges.flatMap(pagesOf)]) {
    if (pages.size < room && pageOf(page) <= LAST_PAGE) pages.add(pageAt(kernel, page).start);
  }
  for (const page of vmas[0] ? pagesWithFrames(kernel, vmas[0]) : []) {
    if (pages.size < room - ROOM_FOR_GAPS) pages.add(pageAt(kernel, page).start);
  }
  // Unmapped neighbours show that a mapping is a small part of the address space.
  const context = Math.min(room, Math.max(6, pages.size + 2));
  for (let below = true; pages.size < context; below = !below) {
    const sorted = [...pages].sort(ascending);
    const next = below ? (sorted[0] ?? 0n) - PAGE : pageAt(kernel, sorted.at(-1) ?? 0n).end;
    if (next >= 0n && next <= LAST_PAGE) pages.add(pageAt(kernel, next).start);
    else if (sorted[0] === 0n && sorted.at(-1) === LAST_PAGE) break;
  }
  let end: bigint | undefined;
  return [...pages].sort(ascending).map((page) => {
    const skipped = (page - (end ?? page)) / PAGE;
    const { leaf: entry, physical: frame } = walk(kernel, page);
    end = pageAt(kernel, page).end;
    return { page, size: end - page, vma: vmaAt(kernel, page), entry, frame, skipped };
  });
}

function framesAt(kernel: Kernel, number: number): [first: number, count: number] {
  const isHuge = mapperOf(kernel, frameAddress(number))?.huge;
  return isHuge ? [number - (number % HUGE_FRAMES), HUGE_FRAMES] : [number, 1];
}

/** The frames that matter, and their neighbours as far as there is room. */
export function chooseFrames(kernel: Kernel, wanted: bigint[], room: number): FrameRow[] {
  const frames = new Map<number, number>();
  function add(number: number): void {
    if (frames.size < room && number < kernel.geometry.frameCount)
      frames.set(...framesAt(kernel, number));
  }
  for (const frame of wanted) add(frameNumber(frame));
  if (frames.size === 0) add(firstFreeFrame(kernel));
  // A map visits what is added during the loop, so this spreads upwards from each frame.
  for (const [first, count] of frames) add(first + count);
  let end: number | undefined;
  return [...frames]
    .sort(([a], [b]) => a - b)
    .map(([number, count]) => {
      const skipped = Math.max(0, number - (end ?? number));
      end = number + count;
      return { number, count, skipped };
    });
}
