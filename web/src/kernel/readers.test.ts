import { expect, test } from "vitest";
import { chooseFrames, choosePages } from "../layout/basics";
import { lockName } from "../text/values";
import { parseStep } from "../wire/steps";
import { type Entities, Table } from "../wire/table";
import { mishapIn, reservationsIn } from "./claims";
import { frameUse, freeFrames, mapperOf } from "./frames";
import { heapPools, usedChunks } from "./heap";
import { readKernel } from "./kernel";
import { Names } from "./names";

const GEOMETRY = {
  page_table_root: "0x1000",
  linear_base: "0x400000000000",
  superblock_size: "0x40000000",
  frame_count: "2048",
  child_frames: "512",
  outside_bucket: "64",
};
const kernelOf = (entities: Entities, design = "0") =>
  readKernel(new Table({ geometry: { 0: { ...GEOMETRY, design } }, ...entities }));

/** The address 0x400000 is a 2 MiB page in the frames from 512 on, which the linear map also has. */
const withHugePage = () =>
  kernelOf({
    pte: {
      "0x1000": { value: "0x2003" },
      "0x2000": { value: "0x3003" },
      "0x3010": { value: "0x200083" },
      "0x1400": { value: "0x4003" },
      "0x4000": { value: "0x5003" },
      "0x5008": { value: "0x200083" },
      "0x5010": { value: "0x400083" },
    },
    frame_child: { 1: { word: "0x4000" }, 2: { word: "0x4000" } },
  });

test("each frame of a 2 MiB page is data, and the linear map makes none so", () => {
  const kernel = withHugePage();
  expect([512, 1023, 1024].map((frame) => frameUse(kernel, frame))).toEqual([
    "data",
    "data",
    "taken",
  ]);
  expect(mapperOf(kernel, 0x203000n)).toEqual({ level: 2, address: 0x403000n, huge: true });
});

test("Basics gives a 2 MiB page and its frames one row each", () => {
  const kernel = withHugePage();
  const rows = choosePages(kernel, 0x455008n, { start: 0x3ff000n, end: 0x601000n }, 3);
  expect(rows.map(({ page, size, skipped }) => [page, size, skipped])).toEqual([
    [0x3ff000n, 0x1000n, 0n],
    [0x400000n, 0x200000n, 0n],
    [0x600000n, 0x1000n, 0n],
  ]);
  expect(chooseFrames(kernel, [0x255000n], 2)).toEqual([
    { number: 512, count: 512, skipped: 0 },
    { number: 1024, count: 1, skipped: 0 },
  ]);
});

test("in the baseline, a free frame that is in no run lies in a pool", () => {
  const kernel = kernelOf(
    {
      frame_row: { 0: { bits: "0x3" } },
      lent_row: { 0: { bits: "0x2" } },
      free_block: { "0x4000": { size: "0x2000" } },
      page_pool: { 0: { count: "2" }, 64: { count: "5" } },
    },
    "1",
  );
  expect([1, 3, 4, 5, 6].map((frame) => frameUse(kernel, frame))).toEqual([
    "lent",
    "pooled",
    "free",
    "free",
    "pooled",
  ]);
  expect(freeFrames(kernel)).toBe(9);
  expect(lockName(kernel, 128)).toBe("the global VMA lock");
});

test("a heap page's chunks are numbered across its four words", () => {
  const kernel = kernelOf({
    heap_pool: { 0: { chunk_size: "16" }, 1: { chunk_size: "32" } },
    heap_page: {
      8: { start: "0x400000009000", chunk_size: "16", used_0: "0x5", used_3: "0x8000000000000000" },
    },
  });
  const pools = heapPools(kernel);
  expect(pools.map(({ pages }) => pages.length)).toEqual([1, 0]);
  expect(usedChunks(kernel, pools[0].pages[0])).toEqual([0, 2, 255]);
});

test("a handle's name does not pass to another VMA that reuses the node", () => {
  const made = {
    name: "v",
    begin: 5,
    function: "new_vma",
    args: ["0x10000", "0x1000", "3"],
    value: "0x80",
  };
  const names = new Names([made], { v: "0x80" });
  const at = (start) => ({ start, end: start + 0x1000n });
  expect(names.handle(0x80n, 6, at(0x10000n))).toBe("v");
  expect(names.handle(0x80n, 5, at(0x10000n))).toBeNull();
  expect(names.handle(0x80n, 6, at(0x50000n))).toBeNull();
  expect(names.label(0x80n, 6)).toBeNull();
});

test("a lost run tells what was found and what was given back", () => {
  const step = (probe, core, args, owners = []) =>
    parseStep(
      {
        probe,
        core,
        args,
        call: 0,
        file: "",
        line: 0,
        changes: owners.map((each) => ["superblock.owner", ...each]),
      },
      0,
    );
  const steps = [
    step("superblock_reserve", 1, ["0"], [["0", "255", "254", 2]]),
    step("superblock_lost", 1, ["2", "3"]),
    step("superblock_rollback", 1, ["0"], [["0", "254", "255", 2]]),
  ];
  expect(mishapIn(steps.slice(0, 1))).toBeNull();
  expect(mishapIn(steps)).toEqual({
    kind: "lost",
    core: 1,
    superblock: 2,
    found: 3,
    returned: [{ first: 0, count: 2 }],
  });
  expect(reservationsIn(steps)).toEqual([{ first: 0, count: 2, core: 1 }]);
});
