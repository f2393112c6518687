import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseTarget } from "./pointers";
import { lessonToContinue, partToContinue } from "./progress";
import { firstBreach } from "./rules";
import { duePrediction, hasRun, nextStop, rowsOf } from "./run";

describe("a link in the prose", () => {
  it.each([
    ["show:address/a%20+%204K", { kind: "address", expression: "a + 4K" }],
    ["show:frame/(f + 1) * 2", { kind: "frame", expression: "(f + 1) * 2" }],
    ["show:bucket/1", { kind: "bucket", expression: "1" }],
    ["show:layer/walk", { kind: "layer", name: "walk" }],
    ["show:basics/table", { kind: "basics", name: "table" }],
    ["show:ui/gdb", { kind: "ui", name: "gdb" }],
    ["show:probe/page_fault", { kind: "probe", name: "page_fault" }],
    ["term:Page-Fault", { kind: "term", name: "page fault" }],
    ["term:vma", { kind: "term", name: "VMA" }],
    ["lesson:02-demand-paging", { kind: "lesson", name: "02-demand-paging" }],
    ["https://example.org/a%20b", { kind: "web", url: "https://example.org/a%20b" }],
  ])("%s points", (href, target) => expect(parseTarget(href)).toEqual(target));

  it.each([
    "javascript:alert(1)",
    "data:text/html,x",
    "//example.org",
    "api/machines",
    "show:layer/nowhere",
    "show:constructor/name",
    "term:toString",
    "show:address/a = 0",
    "show:address/munmap(a, 4K)",
    "show:address/load (a)",
    "%",
  ])("%s is only text", (href) => expect(parseTarget(href)).toBeNull());
});

function runOf(texts, { next = 0, isInCall = false, asked = [], said = [] } = {}) {
  const lines = texts.map((text, index) => ({
    do: text,
    group: index,
    say: said.includes(index) ? `about ${index}` : null,
    passed: index < next - Number(isInCall) ? true : null,
  }));
  const predictions = asked.map((line, index) => ({
    index,
    line,
    end_line: line + 1,
    result: null,
  }));
  return { total: lines.length, next, isInCall, lineAt: (index) => lines[index], predictions };
}

describe("a run", () => {
  const texts = ["a = mmap(0)", "b = a + (4K)", "load(b)", "load(a)"];

  it("waits for a prediction, also across lines that are no calls", () => {
    const isDue = (state) => !!duePrediction(runOf(texts, { asked: [2], ...state }));
    expect([0, 1, 2, 3].map((next) => isDue({ next }))).toEqual([false, true, true, false]);
    expect(isDue({ next: 1, isInCall: true })).toBe(false);
    expect(nextStop(runOf(texts, { asked: [2], next: 1 }))).toBe(3);
  });

  it("resolves it only when its line has ended", () => {
    const resolves = (state) => {
      const run = runOf(texts, { asked: [2], ...state });
      return hasRun(run, run.predictions[0]);
    };
    expect(resolves({ next: 2 })).toBe(false);
    expect(resolves({ next: 3, isInCall: true })).toBe(false);
    expect(resolves({ next: 3 })).toBe(true);
    expect(resolves({ next: 4, isInCall: true })).toBe(true);
  });

  it("runs a long stretch without prose at one go", () => {
    const many = Array(30).fill("load(a)");
    const stops = [0, 1, 20].map((next) => nextStop(runOf(many, { next, said: [0, 20] })));
    expect(stops).toEqual([1, 20, 21]);
  });

  it("runs a repeat, and the lines of a prediction, at one go", () => {
    const run = runOf(Array(6).fill("load(a)"), { asked: [3] });
    for (const index of [0, 1, 2, 3]) run.lineAt(index).say = "again";
    run.predictions[0].end_line = 5;
    expect([0, 3].map((next) => nextStop({ ...run, next }))).toEqual([3, 5]);
  });

  it("accounts for each line up to the next press, and folds none that matters", () => {
    const indices = fc
      .uniqueArray(fc.nat(59), { maxLength: 5 })
      .map((all) => all.sort((a, b) => a - b));
    const property = fc.property(indices, indices, fc.nat(60), (said, asked, next) => {
      const run = runOf(Array(60).fill("load(a)"), { next, said, asked });
      const rows = rowsOf(run, next - 1);
      const end = asked.length > 0 ? Math.min(nextStop(run), 60) : 60;
      expect(end).toBeLessThanOrEqual((asked.find((line) => line >= next) ?? 59) + 1);
      const covered = rows.flatMap(({ kind, index, count = 1 }) =>
        kind === "prediction" ? [] : [...Array(count).keys()].map((offset) => index + offset),
      );
      expect(covered).toEqual([...Array(end).keys()]);
      const listed = rows.filter(({ kind }) => kind === "line").map(({ index }) => index);
      const wanted = [...said, ...asked, next - 1, next].filter((at) => at >= 0 && at < end);
      expect(listed).toEqual(expect.arrayContaining(wanted));
      const cards = rows.filter(({ kind }) => kind === "prediction");
      expect(cards).toHaveLength(asked.filter((line) => line < end).length);
    });
    fc.assert(property, { seed: 7 });
  });
});

it("finds the first call that breaks a task's rules", () => {
  const rules = { allow: ["mmap", "store"], always_allowed: ["pte"], most_calls: 2 };
  const judge = (names, changed = {}) => {
    const calls = names.map((name, id) => ({ id, function: name }));
    const breach = firstBreach({ ...rules, ...changed }, calls);
    return breach && [breach.kind, breach.call.id];
  };
  expect(judge(["mmap", "pte", "store", "pte"])).toBeNull();
  expect(judge(["mmap", "set_pte", "store", "store"])).toEqual(["forbidden", 1]);
  expect(judge(["mmap", "pte", "store", "store"])).toEqual(["over budget", 3]);
  expect(judge(["set_pte"], { allow: null })).toBeNull();
});

it("continues where the student stopped", () => {
  const lessons = ["new", "done", "started", "done"].map((state, name) => ({ name, state }));
  expect([undefined, 0, 1, 3].map((last) => lessonToContinue(lessons, last).name)).toEqual([
    2, 0, 2, 0,
  ]);
  const lesson = (...bests) => ({ lines: 1, tasks: bests.map((best, id) => ({ id, best })) });
  expect(partToContinue(lesson(null, null))).toBeNull();
  expect(partToContinue(lesson({ is_passed: true }, null))).toBe(1);
  expect(partToContinue({ ...lesson(null, null), lines: 0 })).toBe(0);
});
