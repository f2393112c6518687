import { ascending, type Kernel, type Range } from "./kernel";

export const FREE = 255;
export const RESERVED = 254;

/** Neighbouring superblocks that hold the same byte. */
export interface Run {
  first: number;
  count: number;
  owner: number;
}

/** The superblocks that are not free, in order. */
export function claimedRuns({ table }: Kernel): Run[] {
  return table.derive("runs", ["superblock.owner"], () => {
    const runs: Run[] = [];
    const claimed = [...table.column("superblock.owner")].sort(([a], [b]) => ascending(a, b));
    for (const [key, value] of claimed) {
      const [index, owner, last] = [Number(key), Number(value), runs.at(-1)];
      if (last?.owner === owner && last.first + last.count === index) last.count++;
      else runs.push({ first: index, count: 1, owner });
    }
    return runs;
  });
}

export function superblockOf({ geometry }: Kernel, address: bigint): number | null {
  if (address < geometry.superblockBase) return null;
  const index = Number((address - geometry.superblockBase) / geometry.superblockSize);
  return index < geometry.superblockCount ? index : null;
}

/** As `superblock_area` in each platform's layout. */
const AREA_SIZE = { bare: 32n << 40n, osv: 31n << 39n };

export function isInOverflowZone(kernel: Kernel, address: bigint): boolean {
  const { superblockBase, isInOsv } = kernel.geometry;
  const offset = address - superblockBase;
  const isInArea = offset >= 0n && offset < AREA_SIZE[isInOsv ? "osv" : "bare"];
  return isInArea && superblockOf(kernel, address) === null;
}

export function superblockRange({ geometry }: Kernel, first: number, count = 1): Range {
  const start = geometry.superblockBase + BigInt(first) * geometry.superblockSize;
  return { start, end: start + BigInt(count) * geometry.superblockSize };
}

/** The bucket that an address belongs to, or null while no core owns its superblock. */
export function bucketOf(kernel: Kernel, address: bigint): number | null {
  const index = superblockOf(kernel, address);
  if (index === null || kernel.geometry.isBaseline) return kernel.geometry.outsideBucket;
  const owner = kernel.table.number("superblock.owner", index);
  return owner < RESERVED ? owner : null;
}

export function allBuckets({ geometry }: Kernel): number[] {
  if (geometry.isBaseline) return [geometry.outsideBucket];
  return [...Array(geometry.cores).keys(), geometry.outsideBucket];
}
