import fc from "fast-check";
import { expect, test } from "vitest";
import type { Branch } from "../kernel/forest";
import { readKernel } from "../kernel/kernel";
import { branchesIn, shapeOf } from "../kernel/trees";
import { Table } from "../wire/table";
import { layoutChunks } from "./chunks";
import { Grid } from "./grid";
import { layoutLanes } from "./lanes";
import { layoutStrip } from "./strip";
import { layoutTree } from "./tree";
import { wrapSource } from "./wrap";

fc.configureGlobal({ seed: 1 });

/** A search tree of any shape, by plain insertion. */
function shapeFrom(keys: number[]) {
  const node: Record<string, Record<string, string>> = Object.fromEntries(
    keys.map((key) => [key, {}]),
  );
  for (const key of keys.slice(1)) {
    let at = keys[0];
    const side = () => (key < at ? "left" : "right");
    while (node[at][side()]) at = Number(node[at][side()]);
    node[at][side()] = String(key);
  }
  return shapeOf(readKernel(new Table({ node, tree: { 0: { root: String(keys[0]) } } })), 0);
}

test("a tree fits its room without overlap, shows its target and accounts for every node", () => {
  const keys = fc.uniqueArray(fc.integer({ min: 1, max: 9999 }), {
    minLength: 1,
    maxLength: 190,
    size: "max",
  });
  const sizes = fc.record({
    width: fc.integer({ min: 160, max: 900 }),
    levels: fc.integer({ min: 2, max: 9 }),
  });
  fc.assert(
    fc.property(keys, fc.nat(), sizes, (list, pick, size) => {
      const shape = shapeFrom(list);
      const target = branchesIn(shape, 0, list.length)[pick % list.length];
      const room = { ...size, nodeWidth: 68, foldWidth: 40, gap: 6 };
      const { placed, above } = layoutTree(shape.root as Branch, target, room);
      const half = ({ folded }) => (folded ? 20 : 34);

      expect(placed.find(({ branch }) => branch === target)?.folded).toBe(false);
      expect(placed[0].branch.parent).toBe(above.at(-1) ?? null);
      const shown = placed.reduce(
        (sum, { folded, branch }) => sum + (folded ? branch.count : 1),
        0,
      );
      expect(shown).toBe(placed[0].branch.count);
      for (const a of placed) {
        expect(a.depth).toBeLessThan(room.levels);
        expect(Math.abs(a.x - room.width / 2) + half(a)).toBeLessThanOrEqual(room.width / 2 + 1e-6);
        if (a.parent) expect(a.x < a.parent.x).toBe(a.branch === a.parent.branch.left);
        const overlapping = placed.filter(
          (b) =>
            b.depth === a.depth && b.branch.key > a.branch.key && b.x - a.x < half(a) + half(b),
        );
        expect(overlapping).toEqual([]);
      }
    }),
  );
});

test("the strip keeps the address in sight, in order and within its width", () => {
  const pages = fc.array(fc.constantFrom(1n, 3n, 262_144n, 2n ** 30n), {
    minLength: 1,
    maxLength: 40,
    size: "max",
  });
  fc.assert(
    fc.property(pages, fc.nat(), (sizes, pick) => {
      let end = 0n;
      const nodes = sizes.map((size, index) => {
        const start = end;
        end += size * 4096n;
        return { key: BigInt(index), start, end, kind: "", prot: 0, red: false };
      });
      const address = nodes[pick % nodes.length].start;
      const [vmas, frees] = [0n, 1n].map((kind) => nodes.filter(({ key }) => key % 3n === kind));
      const pieces = layoutStrip({
        vmas,
        frees,
        takens: [],
        owned: [{ start: 0n, end }],
        address,
        width: 700,
      });
      expect(pieces.some((piece) => piece.start === address)).toBe(true);
      expect(pieces.at(-1).x + pieces.at(-1).width).toBeCloseTo(700);
      expect(Math.min(...pieces.map((piece) => piece.width))).toBeGreaterThan(28);
      expect(pieces.slice(1).map((piece) => piece.start)).toEqual(
        pieces.slice(0, -1).map((piece) => piece.end),
      );
    }),
  );
});

test("with 64 cores, the busy lanes stay readable and all lanes fit", () => {
  const lanes = layoutLanes(64, new Set([3, 40]), 86);
  expect(lanes[63].y + lanes[63].height).toBeCloseTo(86);
  expect(lanes[40].height).toBeGreaterThan(13);
  expect(lanes[41].height).toBeGreaterThan(0);
});

test("a grid finds the cell under a point, and the nearest beyond its edge", () => {
  const grid = new Grid({ x: 2, y: 2, width: 640, height: 80 }, 512, 64);
  const { x, y } = grid.cell(200);
  expect(grid.indexAt({ x: x + 5, y: y + 5 })).toBe(200);
  expect(grid.indexAt({ x: 9999, y: 9999 })).toBe(511);
});

test("a page's chunks all lie inside their box, large enough for a letter", () => {
  const boxes = fc.record({
    width: fc.integer({ min: 440, max: 1200 }),
    height: fc.integer({ min: 90, max: 500 }),
  });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 256 }), boxes, (count, size) => {
      const { x, y, width, height } = layoutChunks(count, { x: 0, y: 0, ...size }).cell(count - 1);
      expect(x + width).toBeLessThan(size.width + 1e-6);
      expect(y + height).toBeLessThan(size.height + 1e-6);
      expect(Math.min(width, height)).toBeGreaterThan(7);
    }),
  );
});

test("wrapped source fits its columns and loses no text", () => {
  const token = fc.record({
    text: fc.stringMatching(/^[a-z(). ]{1,40}$/),
    className: fc.constantFrom("", "keyword"),
  });
  fc.assert(
    fc.property(fc.array(token), fc.integer({ min: 24, max: 80 }), (tokens, columns) => {
      const textOf = (pieces) => pieces.map(({ text }) => text).join("");
      const rows = wrapSource([tokens], columns);
      expect(Math.max(...rows.map((row) => textOf(row.tokens).length))).toBeLessThanOrEqual(
        columns,
      );
      expect(textOf(rows.flatMap((row) => row.tokens.slice(1)))).toBe(textOf(tokens).trimStart());
    }),
  );
});
