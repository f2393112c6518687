import { expect, test } from "vitest";
import { callSiteAt } from "../views/program/signature";
import { formatAddress, formatSize, parseAddress } from "./format";

test.each([
  [4096n, "4K"],
  [8n, "8 B"],
  [(1n << 30n) - 4096n, "1023.9M"],
  [(1n << 30n) + 4096n, "1.0G"],
  [2n ** 64n - 1n, "15.9E"],
])("%i bytes are %s", (bytes, text) => {
  expect(formatSize(bytes)).toBe(text);
});

test.each([
  "0x20003fffc000",
  " 0X2000_3FFF_C000\n",
  "20003fffc000,",
  "00002000`3fffc000",
  formatAddress(0x20003fffc000n),
])("%j is an address", (text) => expect(parseAddress(text)).toBe(0x20003fffc000n));

test.each(["", "0x", "mmap", "0x1_0000_0000_0000_0000", "-1"])("%j is no address", (text) => {
  expect(parseAddress(text)).toBeNull();
});

test("the signature follows the argument under the cursor", () => {
  expect(callSiteAt("a = mmap(NULL, (1 + 2) * sizeof(int), ")).toEqual({
    name: "mmap",
    argument: 2,
  });
  expect(callSiteAt("munmap(a, (4")).toEqual({ name: "munmap", argument: 1 });
  expect(callSiteAt("load(a)")).toBeNull();
});
