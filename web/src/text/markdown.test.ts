import { expect, test } from "vitest";
import { withoutMarkdown } from "./markdown";

test.each([
  ["It finds [a free range](show:address/a).", "It finds a free range."],
  ["See [`a + 4K`](<show:address/(a + 4K)>), **now**.", "See a + 4K, now."],
  [
    "`*p*` is 2 * 3 * 4, in *one* MAP_FIXED_NOREPLACE",
    "*p* is 2 * 3 * 4, in one MAP_FIXED_NOREPLACE",
  ],
])("%s", (markdown, words) => expect(withoutMarkdown(markdown)).toBe(words));
