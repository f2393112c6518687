import fc from "fast-check";
import { expect, test } from "vitest";
import { formatCell } from "./cells";
import { chartOf } from "./chart";
import {
  asOnTerminal,
  BLOCK_CHARACTERS,
  MOST_FIGURES,
  MOST_TEXT_BLOCKS,
  NO_OUTPUT,
  withEvents,
} from "./output";
import { Pace } from "./pace";

const text = (text, stream = "stdout") => ({ type: "text", stream, text });
const tableOf = (columns, rows) => ({
  type: "table",
  title: null,
  columns: Object.entries(columns).map(([name, unit]) => ({ name, unit })),
  rows,
  csv: "",
});
const plotOf = (table, options) => ({
  ...{ type: "plot", kind: "line", x: "x", y: ["y"], color: null, log_x: false, log_y: false },
  ...{ table, ...options },
});

test("text is kept whole and in order, however it is cut", () => {
  const piece = fc.tuple(fc.constantFrom("a", "\n", "bc\n", "😀"), fc.nat(3000), fc.boolean());
  const property = fc.property(fc.array(piece), (pieces) => {
    const events = pieces.map(([unit, times, isError]) =>
      text(
        unit.repeat(unit.includes("\n") ? times % 300 : 9 * times),
        isError ? "stderr" : "stdout",
      ),
    );
    const { blocks } = events.reduce((output, event) => withEvents(output, [event]), NO_OUTPUT);
    const spelled = (parts) =>
      parts.map((part) => part.stream[3].repeat(part.text.length)).join("");
    expect(blocks.map((block) => block.text).join("")).toBe(
      events.map((event) => event.text).join(""),
    );
    expect(spelled(blocks)).toBe(spelled(events));
    for (const block of blocks) expect(block.lines).toBe(block.text.split("\n").length - 1);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test("a flood of text drops the oldest lines, counts them, and spares a table", () => {
  const table = tableOf({ x: null }, []);
  const lines = Array.from({ length: 50_000 }, (_, line) => text(`${line}\n`));
  const { blocks, droppedLines } = withEvents(NO_OUTPUT, [table, ...lines]);
  expect(blocks[0].type).toBe("table");
  expect(blocks[1].text.startsWith(`${droppedLines}\n`)).toBe(true);
  expect(blocks.at(-1).text.endsWith("\n49999\n")).toBe(true);
  expect(blocks).toHaveLength(1 + MOST_TEXT_BLOCKS);
});

test("one endless line and endless tables are bounded too", () => {
  const tables = Array(100).fill(tableOf({ x: null }, []));
  const output = withEvents(NO_OUTPUT, [text("x".repeat(5_000_000)), ...tables]);
  const kept = output.blocks.map((block) => block.text ?? "").join("");
  expect(kept.length).toBe(MOST_TEXT_BLOCKS * BLOCK_CHARACTERS);
  expect(output.droppedFigures).toBe(100 - MOST_FIGURES);
});

test("a line that is rewritten shows its last state, without colour codes", () => {
  expect(asOnTerminal("10%\r50%\r\x1b[1;32m100%\x1b[0m\r\nnext\n")).toBe("100%\nnext\n");
});

test("a burst of output does not wait, a flood does, and the end never", () => {
  const pace = new Pace();
  let now = 0;
  for (let line = 0; line < 10_000; line++) now = pace.admit("text", 60, now);
  expect(now).toBe(0);
  for (let line = 0; line < 100_000; line++) now = pace.admit("text", 60, now);
  expect(now).toBeGreaterThan(5000);
  expect(pace.admit("done", 15, now)).toBe(now);
});

test.each([
  [3 * 2 ** 20, "bytes", "3 MiB"],
  [-4096, "bytes", "−4 KiB"],
  [1536.4, "bytes", "1.5 KiB"],
  [0x20003fffa000, "address", "0x2000_3fff_a000"],
  ["18446744073709551615", "address", "0xffff_ffff_ffff_ffff"],
  ["9007199254740993", null, "9,007,199,254,740,993"],
  [1234567, null, "1,234,567"],
  [0.123456, null, "0.1235"],
  [12345.678, null, "12,345.7"],
  [1e-9, null, "1.000e-9"],
  ["007", "bytes", "007"],
  [null, null, "–"],
])("the cell %s with the unit %s reads %s", (cell, unit, shown) => {
  expect(formatCell(cell, unit)).toBe(shown);
});

test("bars keep the order of the rows, and a repeated one is not hidden", () => {
  const rows = [
    [2 ** 30, "best", 1],
    [2 ** 21, "best", 2],
    [2 ** 30, "next", 3],
    [2 ** 30, "best", 4],
  ];
  const chart = chartOf(
    plotOf(tableOf({ x: "bytes", fit: null, y: null }, rows), { kind: "bar", color: "fit" }),
  );
  expect(chart.categories).toEqual(["1 GiB", "2 MiB", "1 GiB"]);
  expect(chart.legend).toEqual(["best", "next"]);
  expect(chart.panels[0].points.map(({ x, series }) => [x, series])).toEqual([
    [0, 0],
    [1, 0],
    [0, 1],
    [2, 0],
  ]);
});

test("a logarithmic scale says what it leaves out", () => {
  const chart = chartOf(
    plotOf(
      tableOf({ x: null, y: "bytes" }, [
        [1, 0],
        [2, 4096],
        [3, null],
        [4, 2 ** 20],
      ]),
      { log_y: true },
    ),
  );
  expect(chart.panels[0].y.ticks).toEqual([12, 14, 16, 18, 20].map((power) => 2 ** power));
  expect(chart.notes).toEqual(["The logarithmic scale leaves out 1 value of 0 or less."]);
});

test("an axis holds all of its values, with a few ticks", () => {
  const value = fc.oneof(
    fc.integer(),
    fc.nat(5),
    fc.maxSafeNat(),
    fc.integer().map((each) => each / 1e7),
  );
  const shape = fc.record({
    kind: fc.constantFrom("line", "bar"),
    log_x: fc.boolean(),
    log_y: fc.boolean(),
  });
  const rows = fc.array(fc.tuple(value, value), { maxLength: 4 });
  const property = fc.property(
    rows,
    shape,
    fc.constantFrom(null, "bytes", "address"),
    (rows, shape, unit) => {
      const {
        x,
        categories,
        panels: [{ y, points }],
      } = chartOf(plotOf(tableOf({ x: unit, y: unit }, rows), shape));
      for (const [key, { domain, ticks }] of Object.entries(categories ? { y } : { x, y })) {
        expect(domain[0]).toBeLessThan(domain[1]);
        expect(ticks.length).toBeLessThan(10);
        for (const point of points)
          expect(point[key] >= domain[0] && point[key] <= domain[1]).toBe(true);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
