import { expect, test } from "vitest";
import { type Entities, Table } from "../wire/table";
import { readKernel } from "./kernel";
import { Names } from "./names";
import { locate, walk } from "./paging";
import { branchesIn, shapeOf } from "./trees";

const kernelOf = (entities: Entities) =>
  readKernel(new Table({ geometry: { 0: { page_table_root: "0x1000" } }, ...entities }));

test("a tree with a cycle is read once round, and reported", () => {
  const node = { 1: { left: "2", right: "1" }, 2: { right: "1" } };
  const shape = shapeOf(kernelOf({ node, tree: { 0: { root: "1" } } }), 0);
  expect(branchesIn(shape, 0, 9).map(({ key }) => key)).toEqual([2n, 1n]);
  expect(shape.broken).toBe(true);
});

test("a tree that has become a long chain does not overflow the stack", () => {
  const node = Object.fromEntries(
    Array.from({ length: 50_000 }, (_, i) => [i + 1, { left: String(i + 2) }]),
  );
  expect(shapeOf(kernelOf({ node, tree: { 0: { root: "1" } } }), 0).broken).toBe(true);
});

test("the walk and the climb agree, also in the upper half", () => {
  const pte = {
    "0x1800": { value: "0x2003" },
    "0x2008": { value: "0x3003" },
    "0x3010": { value: "0x4003" },
    "0x4018": { value: "0x8000000000077003" },
  };
  const kernel = kernelOf({ pte });
  const page = 0xffff_8000_4040_3000n;
  expect(walk(kernel, page + 0x123n).physical).toBe(0x77123n);
  expect(locate(kernel, 0x4018n)).toEqual({ level: 1, address: page });
  expect(walk(kernel, page + 0x1000n).leaf).toBeNull();
  expect(walk(kernel, 0x0000_8000_4040_3000n).entries).toEqual([]);
});

test("tables that name each other end both the walk and the climb", () => {
  const kernel = kernelOf({
    pte: { "0x1000": { value: "0x1003" }, "0x5000": { value: "0x5003" } },
  });
  expect(walk(kernel, 0n).entries).toHaveLength(4);
  expect(locate(kernel, 0x5000n)).toBeNull();
});

test("a name labels its mapping from its call on, until the addresses are mapped anew", () => {
  const mmap = (name, begin) => ({
    name,
    begin,
    function: "mmap",
    args: ["0", "0x4000", "3", "34", "0", "0"],
    value: "0x10000",
  });
  const names = new Names([mmap("a", 10), mmap(null, 50)], { a: "0x10000" });
  expect([10, 11, 51].map((position) => names.label(0x10000n, position))).toEqual([
    null,
    "a",
    null,
  ]);
  expect([0x12000n, 0x10008n, 0x14000n].map((address) => names.label(address, 20))).toEqual([
    "a+8K",
    "a+8",
    null,
  ]);
});
