import fc from "fast-check";
import { expect, test } from "vitest";
import type { Field } from "./schema";
import { netChanges, parseStep, stopsBefore } from "./steps";
import { type Change, Table } from "./table";

fc.configureGlobal({ seed: 1 });

const FIELDS: Field[] = ["superblock.owner", "node.size", "frame_row.bits"];
const dump = (table: Table) => FIELDS.map((field) => new Map(table.column(field)));
const step = (probe: string, changes: Change[] = []) => ({
  ...parseStep({ probe, core: 0, call: 0, args: [], file: "", line: 0, changes: [] }, 0),
  changes,
});

const writes = fc.array(
  fc.record({
    field: fc.constantFrom(...FIELDS),
    key: fc.bigInt(0n, 5n),
    after: fc.constantFrom(0n, 1n, 255n, 2n ** 64n - 1n),
  }),
);

/** Makes the writes, and returns the changes that a kernel would have recorded for them. */
function record(table: Table, list: Omit<Change, "before" | "run">[]): Change[] {
  return list.map((write) => {
    const change = { ...write, before: table.get(write.field, write.key), run: 1 };
    table.apply([change]);
    return change;
  });
}

test("undoing changes restores the table, and their net effect equals them", () => {
  fc.assert(
    fc.property(writes, writes, (first, second) => {
      const table = new Table();
      record(table, first);
      const before = dump(table);
      const changes = record(table, second);
      const after = dump(table);
      table.undo(changes);
      expect(dump(table)).toEqual(before);
      table.apply(netChanges(changes.map((change) => step("lock_write", [change]))));
      expect(dump(table)).toEqual(after);
    }),
  );
});

test("a run covers consecutive keys, and defaults take no room", () => {
  const table = new Table();
  const run: Change = { field: "superblock.owner", key: 2n, before: 255n, after: 0n, run: 14_336 };
  table.apply([run]);
  expect([1, 2, 14_337, 14_338].map((key) => table.number("superblock.owner", key))).toEqual([
    255, 0, 0, 255,
  ]);
  table.undo([run]);
  expect(table.column("superblock.owner").size).toBe(0);
});

test("all 64 bits of keys and values survive", () => {
  const table = new Table({ word: { "0xffffffffffffffff": { value: "0x8000000000000001" } } });
  expect(table.get("word.value", 2n ** 64n - 1n)).toBe(2n ** 63n + 1n);
  expect(table.get("word.value", 2n ** 64n - 2n)).toBe(0n);
});

test("a derived value is kept until one of its own fields changes", () => {
  const table = new Table();
  let computed = 0;
  const derive = () => table.derive("count", ["node.size"], () => ++computed);
  derive();
  record(table, [{ field: "frame_row.bits", key: 0n, after: 1n }]);
  expect(derive()).toBe(1);
  record(table, [{ field: "node.size", key: 0n, after: 1n }]);
  expect(derive()).toBe(2);
});

test.each([
  ["call_begin", ["call", "basics", "phase", "step", "atomic"]],
  ["vma_insert", ["basics", "phase", "step", "atomic"]],
  ["owner_find", ["phase", "step", "atomic"]],
  ["tree_rotate", ["step", "atomic"]],
  ["row_set", ["atomic"]],
  ["a_probe_of_a_later_kernel", ["step", "atomic"]],
])("%s is a stop of %j", (probe, expected) => {
  const details = ["call", "basics", "phase", "step", "atomic"] as const;
  expect(details.filter((detail) => stopsBefore(step(probe), detail))).toEqual(expected);
});
