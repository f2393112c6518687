import fc from "fast-check";
import { expect, test } from "vitest";
import type { Status } from "../api/types";
import type { Step } from "../wire/steps";
import { familyOf, letterFor } from "./family";
import { turnsIn, waitsIn } from "./incidents";

const SEEDED = { seed: 3 };

const stepsOf = (moves: [core: number, probe: string][]) =>
  moves.map(([core, probe], index) => ({ core, probe, index }) as Step);

test("turns cover every step once, each on its own core", () => {
  const property = fc.property(fc.array(fc.nat(2)), (cores) => {
    const turns = turnsIn(stepsOf(cores.map((core) => [core, "lock_write"])));
    expect(turns.flatMap(({ core, from, to }) => Array(to - from).fill(core))).toEqual(cores);
    expect(turns.some((turn, index) => turn.core === turns[index + 1]?.core)).toBe(false);
  });
  fc.assert(property, SEEDED);
});

test("a window shows the part of each wait that lies in it", () => {
  const steps = stepsOf([
    [0, "wait_begin"],
    [1, "lock_release"],
    [1, "call_end"],
    [0, "wait_end"],
    [0, "wait_begin"],
    [1, "call_begin"],
  ]);
  const spans = (from: number, to: number, waiting: number[]) =>
    waitsIn(steps.slice(from, to), waiting).map((wait) => [wait.from, wait.to]);
  expect(spans(0, 6, [0])).toEqual([
    [0, 3],
    [4, 6],
  ]);
  expect(spans(2, 4, [])).toEqual([[2, 3]]);
  expect(spans(1, 3, [0])).toEqual([[1, 3]]);
});

test("a family holds branches and twins, also once their origin is gone", () => {
  const machines = [
    { id: "branch", parent: { id: "gone", step: 4 }, twin: null },
    { id: "stranger", parent: null, twin: null },
    { id: "twin", parent: null, twin: "gone" },
    { id: "twig", parent: { id: "branch", step: 9 }, twin: null },
  ] as Status[];
  expect(familyOf("twin", machines).map(({ id }) => id)).toEqual(["branch", "twin", "twig"]);
  expect(familyOf("stranger", machines)).toHaveLength(1);
});

test("letters go on past Z", () => {
  expect([0, 25, 26, 27, 127].map(letterFor)).toEqual(["A", "Z", "AA", "AB", "DX"]);
});
