import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Table } from "../wire/table";
import { readKernel } from "./kernel";
import { branchesIn, nodesAround, rankOf, shapeOf } from "./trees";

fc.configureGlobal({ seed: 1, numRuns: 300 });

function write(table, field, key, after) {
  table.apply([
    { field, key: BigInt(key), before: table.get(field, key), after: BigInt(after), run: 1 },
  ]);
}

/** A balanced tree of the nodes 1 to `count`, each a page that starts at its number of pages. */
function balanced(count) {
  const node = {};
  function build(low, high, parent) {
    if (low > high) return 0;
    const key = (low + high) >> 1;
    const [left, right] = [build(low, key - 1, key), build(key + 1, high, key)];
    const fields = { left, right, parent, start: key * 4096, size: 4096 };
    node[key] = Object.fromEntries(
      Object.entries(fields).map(([name, value]) => [name, `${value}`]),
    );
    return key;
  }
  return readKernel(new Table({ tree: { 0: { root: `${build(1, count, 0)}` } }, node }));
}

function rotate(table, key, down, up) {
  const [parent, child] = [table.get("node.parent", key), table.get(`node.${up}`, key)];
  if (!child) return;
  const inner = table.get(`node.${down}`, child);
  write(table, `node.${up}`, key, inner);
  if (inner) write(table, "node.parent", inner, key);
  write(table, `node.${down}`, child, key);
  write(table, "node.parent", key, child);
  write(table, "node.parent", child, parent);
  if (!parent) write(table, "tree.root", 0, child);
  else
    write(
      table,
      table.number("node.left", parent) === key ? "node.left" : "node.right",
      parent,
      child,
    );
}

/** Reads everything anew, each node once. */
function plainly(table, tree) {
  const seen = new Set();
  function visit(key) {
    if (!key || seen.has(key)) return null;
    seen.add(key);
    const [left, right] = [visit(table.get("node.left", key)), visit(table.get("node.right", key))];
    const count = 1 + (left?.count ?? 0) + (right?.count ?? 0);
    const bytes = table.get("node.size", key) + (left?.bytes ?? 0n) + (right?.bytes ?? 0n);
    return { key, left, right, count, bytes };
  }
  return { root: visit(table.get("tree.root", tree)), seen };
}

const bare = (branch) =>
  branch && {
    key: branch.key,
    left: bare(branch.left),
    right: bare(branch.right),
    count: branch.count,
    bytes: branch.bytes,
  };

test("after any rotations and any damage, a kept shape equals one that is read anew", () => {
  const key = fc.integer({ min: 1, max: 12 });
  const rotation = fc.record({ key, isLeft: fc.boolean() });
  const damage = fc.record({
    field: fc.constantFrom("node.left", "node.right", "node.parent", "node.size", "tree.root"),
    key: fc.integer({ min: 0, max: 12 }),
    value: fc.integer({ min: 0, max: 12 }),
    mended: fc.boolean(),
  });
  const moves = fc.array(fc.oneof({ arbitrary: rotation, weight: 3 }, damage), {
    maxLength: 25,
    size: "max",
  });
  fc.assert(
    fc.property(moves, (list) => {
      const kernel = balanced(12);
      const { table } = kernel;
      function compare() {
        for (const tree of [0, 1]) {
          const [shape, { root, seen }] = [shapeOf(kernel, tree), plainly(table, tree)];
          expect(bare(shape.root)).toEqual(root);
          const all = Array.from({ length: 12 }, (_, i) => BigInt(i + 1));
          expect(all.filter((each) => shape.find(each))).toEqual(
            all.filter((each) => seen.has(each)),
          );
        }
      }
      for (const move of list) {
        compare();
        if (!move.field) {
          rotate(table, move.key, ...(move.isLeft ? ["left", "right"] : ["right", "left"]));
          continue;
        }
        const before = table.get(move.field, move.key);
        write(table, move.field, move.key, move.value);
        compare();
        if (move.mended) write(table, move.field, move.key, before);
      }
      compare();
    }),
  );
});

test("a rotation in a tree of 100,000 nodes reads only the way to the root again", () => {
  const kernel = balanced(100_000);
  const { table } = kernel;
  expect(shapeOf(kernel, 0)).toMatchObject({ count: 100_000, bytes: 409_600_000n });
  const deep = branchesIn(shapeOf(kernel, 0), 70_000, 70_010).find(({ count }) => count > 1);
  rotate(table, Number(deep.key), "left", "right");
  const reads = vi.spyOn(table, "get");
  const address = 70_005n * 4096n;
  expect(rankOf(kernel, shapeOf(kernel, 0), address)).toBe(70_005);
  expect(nodesAround(kernel, 0, address, 2).map(({ key }) => key)).toEqual([
    70_004n,
    70_005n,
    70_006n,
    70_007n,
  ]);
  expect(reads.mock.calls.length).toBeLessThan(300);
});
