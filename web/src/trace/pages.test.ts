import { expect, test } from "vitest";
import { Pages } from "./pages";

function pagesOver(list: string[], capacity = 4) {
  const remote = { first: 0, revision: 0, asked: [] as number[] };
  const pages = new Pages({
    pageSize: 2,
    capacity,
    fetch: async (start, count) => {
      remote.asked.push(start);
      return { start, items: list.slice(start, start + count) };
    },
    extent: () => ({ ...remote, end: list.length }),
    isFinal: (item) => item !== "running",
  });
  return { pages, remote };
}

test("only what is missing or may have changed is fetched again", async () => {
  const list = ["a", "b", "c", "running"];
  const { pages, remote } = pagesOver(list);
  await Promise.all([pages.load(0, 9), pages.load(-5, 4)]);
  list.splice(3, 1, "d", "e");
  remote.revision++;
  await pages.load(0, 9);
  expect(pages.all()).toEqual(["a", "b", "c", "d", "e"]);
  expect(remote.asked).toEqual([0, 2, 3, 4]);
});

test("dropped items are not asked for, and the page used longest ago goes first", async () => {
  const { pages, remote } = pagesOver([..."abcdef"], 2);
  remote.first = 1;
  for (const index of [1, 2, 1, 4]) await pages.load(index - 1, index + 1);
  expect(remote.asked).not.toContain(0);
  expect(pages.all()).toEqual([..."cdef"]);
});
