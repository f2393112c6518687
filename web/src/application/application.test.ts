import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { callsOf, groupsOf } from "../api/application";
import type { Status } from "../api/types";
import { libraryNamesIn, namesInHeader } from "./header";
import { suggestionsFor } from "./suggestions";

const HEADER = readFileSync(new URL("../../../guest/apps/pagewalk.h", import.meta.url), "utf8");

test("every function of the header is found, with its parameters and its comments", () => {
  const names = new Map(namesInHeader(HEADER).map((name) => [name.label, name]));
  const declared = [...HEADER.matchAll(/^\w.*?(\w+)\(.*\);/gm)].map(([, name]) => name);
  expect(declared.length).toBeGreaterThan(40);
  expect(declared.filter((name) => !names.has(name))).toEqual([]);
  expect(names.get("frames_alloc")).toMatchObject({
    before: "void* ",
    parameters: ["int order"],
    doc: expect.stringMatching(/^Frames, by their address.*\. 2\^order zeroed frames/),
  });
  const kinds = ["probe", "app_place", "lock_t", "range", "PTE_NX", "PAGEWALK_PROBE"].map(
    (name) => names.get(name)?.kind,
  );
  expect(kinds).toEqual(["function", "hook", "type", "type", "constant", undefined]);
  expect(libraryNamesIn(HEADER)).toEqual(expect.arrayContaining(["mincore", "free", "abort"]));
  expect(libraryNamesIn(HEADER)).not.toContain("Linux");
});

const takes = (returns, ...types) => ({ returns, params: types.map((type) => ({ type })) });

test("advice in comments comes first, and every other function gets arguments that exist", () => {
  const functions = { make: takes("address", "size"), read: takes("number", "address", "number") };
  const suggest = (source, own = functions, hooks = []) =>
    suggestionsFor({ functions: own, hooks }, source);
  expect(suggest("")).toEqual(["t = make(64K)", "read(t, 1)"]);
  expect(suggest("// Try: a = make((1 + 2) * 4K),\n// then load(a).\n//\n// See free(a).")).toEqual(
    ["a = make((1 + 2) * 4K)", "load(a)", "read(a, 1)"],
  );
  expect(suggest("/* try: make(1G) */\nint f(void);")[0]).toBe("make(1G)");
  expect(suggest("", { read: functions.read }, ["app_munmap", "app_workload"])).toEqual([
    expect.stringMatching(/^p = mmap/),
    "read(p, 1)",
    "munmap(p, 64K)",
  ]);
});

test("a function of the application takes the place of a system's call with its name", () => {
  const open = { group: "Application", about: "", returns: "number", params: [] };
  const calls = callsOf({ application: { functions: { open } } } as unknown as Status);
  expect([calls.open, calls.fsync?.group]).toEqual([open, "Files"]);
  expect(groupsOf(calls).slice(0, 2)).toEqual(["Application", "POSIX"]);
});
