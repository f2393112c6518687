import fc from "fast-check";
import { expect, test } from "vitest";
import { layOutTree } from "../../layout/btree";
import { CellLayout } from "../../layout/cells";
import { unpackName } from "../../text/systems";
import { type Entities, Table } from "../../wire/table";
import { readKernel } from "../kernel";
import { tlsfLeast, tlsfListFor } from "./allocators";
import { covering, heldBlocks, listFrom, sizeOf } from "./blocks";
import { type NodeReader, pathTo } from "./btree";
import { alignedPieces } from "./buddy";
import { addressesOf, blockAt } from "./storage";
import { systemsAt, systemsOf } from "./systems";
import { readPage } from "./vmcache";

const SEEDED = { seed: 9, numRuns: 200 };
const HEAP = 0x10000n;
const kernelOf = (entities: Entities) => readKernel(new Table(entities));

test("a machine has the systems whose records are set", () => {
  expect(systemsOf(kernelOf({}))).toEqual([]);
  const kernel = kernelOf({ disk: { 0: { blocks: "16" } }, heap: { 0: { size: "4096" } } });
  expect(systemsOf(kernel)).toEqual(["files", "heap"]);
});

test("a name is unpacked from base 40, lowest digit first", () => {
  expect(unpackName(4n + 1n * 40n + 20n * 1600n + 1n * 64000n)).toBe("data");
  expect(unpackName(37n + 39n * 40n + 27n * 1600n)).toBe(".-0");
});

test("a mapping shows its file from its offset on, and not the next file", () => {
  const kernel = kernelOf({
    file: { 3: { first_block: "1", blocks: "4" }, 4: { first_block: "5", blocks: "4" } },
    file_mapping: { 0: { start: "0x100000", size: "0x4000", file: "3", offset: "0x2000" } },
  });
  const pages = [0xff000n, 0x100000n, 0x101fffn, 0x102000n];
  expect(pages.map((address) => blockAt(kernel, address))).toEqual([null, 3, 4, null]);
  expect([2, 4, 5].map((block) => addressesOf(kernel, block))).toEqual([[], [0x101000n], []]);
  expect(pages.map((address) => systemsAt(kernel, address).join())).toEqual([
    "",
    "files",
    "files",
    "",
  ]);
});

test("a part of a large page has the word and the holders of its first identifier", () => {
  const kernel = kernelOf({
    vmcache_page: {
      2: { word: "0x0200000000000007", shape: "0x9" },
      3: { shape: "2" },
      4: { shape: "2" },
    },
    vmcache_hold: { 1: { page_plus_one: "3" }, 48: { page_plus_one: "3" } },
  });
  const whole = { id: 2, span: 3, state: "Shared", readers: 2, version: 7, dirty: true };
  expect(readPage(kernel, 4)).toEqual({ ...whole, holders: [0, 3] });
  expect(readPage(kernel, 5)).toMatchObject({ id: 5, span: 1, state: "Evicted", version: 0 });
});

test("the ledger gives back the blocks that were written to it, also across rows", () => {
  const layouts = fc.array(fc.tuple(fc.nat(70), fc.integer({ min: 1, max: 200 })));
  const property = fc.property(layouts, (layout) => {
    let [unit, starts, used] = [0n, 0n, 0n];
    const blocks = layout.map(([gap, units]) => {
      const first = unit + BigInt(gap);
      unit = first + BigInt(units);
      starts |= 1n << first;
      used |= (1n << unit) - (1n << first);
      return { kind: "used", start: HEAP + 16n * first, end: HEAP + 16n * unit };
    });
    const word = (bits: bigint, row: number) =>
      String(BigInt.asUintN(64, bits >> BigInt(64 * row)));
    const rows = Array.from({ length: Number(unit / 64n) + 1 }, (_, row) => [
      row,
      { starts: word(starts, row), used: word(used, row) },
    ]);
    const kernel = kernelOf({
      heap: { 0: { start: String(HEAP) } },
      heap_row: Object.fromEntries(rows),
    });
    expect(heldBlocks(kernel)).toEqual(blocks);
    const all = covering(
      { start: HEAP, end: HEAP + 16n * unit + 16n },
      heldBlocks(kernel),
      "other",
    );
    expect(all.map(({ start }) => start)).toEqual([
      HEAP,
      ...all.slice(0, -1).map(({ end }) => end),
    ]);
  });
  fc.assert(property, SEEDED);
});

test("a list that a program has damaged into a ring ends", () => {
  const kernel = kernelOf({
    mi_block: { 16: { next: "32" }, 32: { next: "48" }, 48: { next: "32" } },
  });
  expect(listFrom(kernel, 16n, "mi_block.next")).toEqual([16n, 32n, 48n]);
});

test("a size lies in the list of TLSF whose least size is the last one not above it", () => {
  expect([16n, 496n, 512n, 1008n, 1024n, 2176n].map(tlsfListFor)).toEqual([1, 31, 32, 63, 64, 98]);
  const property = fc.property(fc.bigInt(0n, 1n << 30n), (size) => {
    const list = tlsfListFor(size);
    return tlsfLeast(list) <= size && size < tlsfLeast(list + 1);
  });
  fc.assert(property, SEEDED);
});

test("any run of pages is cut into buddy blocks that are aligned to their size", () => {
  const property = fc.property(fc.bigInt(0n, 5000n), fc.bigInt(0n, 5000n), (first, count) => {
    let reached = first * 4096n;
    for (const piece of alignedPieces({ start: reached, end: reached + count * 4096n })) {
      const size = sizeOf(piece);
      expect([piece.start, piece.start % size, size & (size - 1n)]).toEqual([reached, 0n, 0n]);
      reached = piece.end;
    }
    expect(reached).toBe((first + count) * 4096n);
  });
  fc.assert(property, SEEDED);
});

test("the cell in hand is always drawn, inside the room, where a click finds it", () => {
  const side = fc.integer({ min: 60, max: 900 });
  const counts = fc.integer({ min: 1, max: 300_000 });
  const property = fc.property(
    side,
    side,
    counts,
    fc.nat(),
    fc.boolean(),
    (width, height, count, any, wordy) => {
      const index = any % count;
      const layout = new CellLayout({ width, height }, count, index, wordy);
      const box = layout.boxOf(index);
      expect(layout.indexAt({ x: box.x + 1, y: box.y + 1 })).toBe(index);
      expect(Math.max(box.x + box.width - width, box.y + box.height - height)).toBeLessThan(0.01);
    },
  );
  fc.assert(property, SEEDED);
});

const treeOf =
  (childrenOf: (page: number) => number[]): NodeReader =>
  (page) => {
    const children = childrenOf(page);
    return {
      count: children.length,
      height: children.length ? 2 : 1,
      keyAt: () => 0n,
      children: () => children,
    };
  };

test("a wide B+tree shows the whole path to any node, and no two nodes overlap", () => {
  const property = fc.property(fc.integer({ min: 2, max: 40 }), fc.nat(1999), (fanout, target) => {
    const read = treeOf((page) =>
      Array.from({ length: fanout }, (_, i) => fanout * page + i + 1).filter(
        (child) => child < 2000,
      ),
    );
    const path = pathTo(read, [[0]], target);
    expect([path[0], path.at(-1)]).toEqual([0, target]);
    const levels = layOutTree({ read, tops: [[0]], path }, 560, 80);
    for (const [depth, page] of path.entries())
      expect(levels[depth]?.nodes.map((node) => node.page)).toContain(page);
    for (const { nodes } of levels)
      expect(nodes.every(({ x }, i) => i === 0 || x - (nodes[i - 1]?.x ?? 0) > 79.9)).toBe(true);
  });
  fc.assert(property, SEEDED);
});

test("a B+tree that a store has damaged into a ring is drawn once", () => {
  const read = treeOf((page) => [(page + 1) % 3]);
  expect(layOutTree({ read, tops: [[0]], path: pathTo(read, [[0]], 7) }, 560, 80)).toHaveLength(3);
});

test("resident nodes under an evicted parent keep their level, and the order of their keys", () => {
  const nodes: Record<number, [key: bigint, children: number[]]> = {
    1: [50n, [4, 5]],
    4: [50n, []],
    7: [90n, []],
    8: [10n, []],
  };
  const read: NodeReader = (page) => {
    const [key, children] = nodes[page] ?? [];
    return children
      ? { count: 1, height: 1, keyAt: () => key ?? 0n, children: () => children }
      : null;
  };
  const tops = [[0], [1], [7, 8]];
  const path = pathTo(read, tops, 5);
  expect([...path]).toEqual([undefined, 1, 5]);
  const levels = layOutTree({ read, tops, path }, 560, 80);
  expect(levels.map((level) => level.nodes.map(({ page }) => page))).toEqual([
    [0],
    [1],
    [8, 4, 5, 7],
  ]);
});
