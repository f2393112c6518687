import { expect, test } from "vitest";
import { numberIn } from "./lesson";

test.each([
  ["12", 12n],
  [" 1,024 pages.", 1024n],
  ["1 048 576 bytes", 1048576n],
  ["16 KiB", 16384n],
  ["2m", 2097152n],
  ["0x2000_3FFF_b000", 0x20003fffb000n],
  ["-1", 2n ** 64n - 1n],
])("a guess of %j", (text, value) => expect(numberIn(text)).toBe(value));

test.each(["", "1,5", "1.5K", "many"])("%j is no number", (text) =>
  expect(() => numberIn(text)).toThrow("Give one number"),
);
