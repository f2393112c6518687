import { expect, test } from "vitest";
import { USUAL } from "./arrangement";
import { findLink, formatLink, parseLink } from "./link";

// People have stored links like this one. It must open in every later release.
const VERSION_1 = "#v=1&machine=k3v9&step=212&view=kernel&detail=step&address=0x20003fffa000";

test("a link of version 1 is read and written whole", () => {
  const link = parseLink(VERSION_1);
  expect(link).toEqual({
    version: 1,
    machine: "k3v9",
    position: 212,
    anchor: null,
    layers: null,
    arrangement: USUAL,
    journal: null,
    view: "kernel",
    detail: "step",
    selection: { kind: "address", value: 0x20003fffa000n },
    tool: null,
    rival: null,
    bench: null,
    lesson: null,
    task: null,
  });
  expect(formatLink(link)).toBe(VERSION_1);
});

test("a link keeps a comparison", () => {
  const stored = "#v=1&machine=k3v9&tool=compare&with=77ab";
  expect(parseLink(stored)).toMatchObject({ tool: "compare", rival: "77ab" });
  expect(formatLink(parseLink(stored))).toBe(stored);
});

test("a link keeps a lesson's task", () => {
  const stored = "#v=1&lesson=01-first-mapping&task=sparse&machine=k3v9";
  expect(parseLink(stored)).toMatchObject({ lesson: "01-first-mapping", task: "sparse" });
  expect(formatLink(parseLink(stored))).toBe(stored);
});

const VERSION_2 =
  "#v=2&step=17&at=1.superblock_take.1&view=kernel&layers=bucket.walk&trees=shape&present=layers&journal=eNqt-W1v_2zYQ";

test("a link of version 2 is read and written whole", () => {
  expect(parseLink(VERSION_2)).toMatchObject({
    anchor: { call: 1, probe: "superblock_take", occurrence: 1 },
    layers: ["bucket", "walk"],
    arrangement: { ...USUAL, trees: "shape", present: "layers" },
    journal: "eNqt-W1v_2zYQ",
  });
  expect(formatLink(parseLink(VERSION_2))).toBe(VERSION_2);
});

const WHOLE = `https://hub.example/user/student-1/pagewalk/${VERSION_2}`;

test.each([
  `See <${WHOLE}>.`,
  `See ${WHOLE}.`,
  WHOLE.replace(/.{30}/g, "$&\r\n> "),
  WHOLE.replaceAll("&", "&amp;"),
  WHOLE.replaceAll("=", "=3D").replace(/.{70}/g, "$&=\r\n"),
  `https://scanner.example/?url=${encodeURIComponent(WHOLE)}&data=05`,
])("a link is found in %j", (text) => expect(findLink(text)).toEqual(parseLink(VERSION_2)));

test("a damaged link keeps the parts that make sense", () => {
  expect(parseLink("#machine=k3v9&step=-4&view=nope&frame=zz&%")).toMatchObject({
    machine: "k3v9",
    position: null,
    view: null,
    selection: null,
  });
});
