import fc from "fast-check";
import { expect, test } from "vitest";
import { Shelf } from "./shelf";
import { readSource } from "./text";

class MemoryStorage {
  entries = new Map();
  room = Number.POSITIVE_INFINITY;
  get length() {
    return this.entries.size;
  }
  key = (index) => [...this.entries.keys()][index] ?? null;
  getItem = (key) => this.entries.get(key) ?? null;
  removeItem = (key) => this.entries.delete(key);
  setItem(key, value) {
    if (value.length > this.room) throw new Error("QuotaExceededError");
    this.entries.set(key, value);
  }
}

const OPTIONS = { kind: "script", extensions: [".py"], template: "" };
const EXAMPLE = { name: "fits", source: "# fits\n" };
const tabOf = (lasting, ofTab = new MemoryStorage()) => new Shelf(OPTIONS, { lasting, ofTab });

function savedIn(storage) {
  const shelf = tabOf(storage);
  return Object.fromEntries(
    shelf.use.getState().names.map((name) => {
      shelf.openSaved(name);
      return [name, shelf.open.source];
    }),
  );
}

// People have stored files like these. They must open in every later release.
test("a file of version 1 opens, and so does what is left of a damaged or newer one", () => {
  const storage = new MemoryStorage();
  storage.setItem("pagewalk-script:mine.py", '{"version":1,"source":"print(\\"é\\")\\n"}');
  storage.setItem("pagewalk-script:newer.py", '{"version":2,"source":"pass","more":1}');
  storage.setItem("pagewalk-script:torn.py", '{"version":1,"sour');
  storage.setItem("pagewalk-app:other.c", '{"version":1,"source":"int x;"}');
  expect(savedIn(storage)).toEqual({
    "mine.py": 'print("é")\n',
    "newer.py": "pass",
    "torn.py": '{"version":1,"sour',
  });
});

test("an edited example is saved, and editing it afresh keeps the first copy", () => {
  const storage = new MemoryStorage();
  const shelf = tabOf(storage);
  shelf.fallBackOn([EXAMPLE]);
  expect(savedIn(storage)).toEqual({});
  shelf.edit("one");
  shelf.openExample(EXAMPLE);
  shelf.edit("two");
  shelf.edit("three");
  expect(savedIn(storage)).toEqual({ "fits.py": "one", "fits-2.py": "three" });
});

test("each tab returns to its own file, and a new tab to the latest", () => {
  const [storage, first] = [new MemoryStorage(), new MemoryStorage()];
  tabOf(storage, first).add({ name: "a", source: "1" });
  tabOf(storage).openExample(EXAMPLE);
  const third = tabOf(storage);
  third.fallBackOn([{ name: "first", source: "" }, EXAMPLE]);
  expect(third.open.name).toBe("fits.py");
  expect(tabOf(storage, first).open.name).toBe("a.py");
});

test("a rename keeps the text, takes any name, and never replaces another file", () => {
  const storage = new MemoryStorage();
  const shelf = tabOf(storage);
  shelf.add({ name: "a", source: "1" });
  shelf.add({ name: "b", source: "2" });
  expect(shelf.rename("a")).toBe(false);
  expect(shelf.rename("  ")).toBe(false);
  expect(shelf.rename(" 1/2: größe.PY ")).toBe(true);
  expect(savedIn(storage)).toEqual({ "a.py": "1", "1-2- größe.py": "2" });
});

test("a deletion can be undone", () => {
  const storage = new MemoryStorage();
  const shelf = tabOf(storage);
  shelf.add({ name: "a", source: "1" });
  shelf.remove();
  expect(savedIn(storage)).toEqual({});
  shelf.use.getState().remark.undo();
  expect(savedIn(storage)).toEqual({ "a.py": "1" });
});

test("text that the storage refuses stays in the page, and is stored once there is room", () => {
  const storage = new MemoryStorage();
  const shelf = tabOf(storage);
  const long = "x".repeat(200);
  storage.room = 100;
  shelf.add({ name: "a", source: long });
  shelf.openExample(EXAMPLE);
  expect(shelf.use.getState().isAtRisk).toBe(true);
  shelf.openSaved("a.py");
  expect(shelf.open.source).toBe(long);
  storage.room = 1000;
  shelf.edit(`${long}y`);
  expect(shelf.use.getState().isAtRisk).toBe(false);
  expect(savedIn(storage)).toEqual({ "a.py": `${long}y` });
});

test("whatever two tabs do, a text goes only when it is edited or deleted in view", () => {
  const moves = ["edit", "edit", "example", "new", "open", "rename", "import", "remove", "refresh"];
  const move = fc.tuple(fc.nat(1), fc.constantFrom(...moves), fc.constantFrom("a.py", "fits.py"));
  const property = fc.property(fc.array(move, { maxLength: 40, size: "max" }), (history) => {
    const storage = new MemoryStorage();
    const tabs = [tabOf(storage), tabOf(storage)];
    const precious = new Set();
    for (const tab of tabs) tab.fallBackOn([EXAMPLE]);
    for (const [count, [index, what, name]] of history.entries()) {
      const [tab, source] = [tabs[index], `text ${count}`];
      if (what === "edit" || what === "remove") precious.delete(tab.open.source);
      if (what === "edit" || what === "import") precious.add(source);
      ({
        edit: () => tab.edit(source),
        example: () => tab.openExample(EXAMPLE),
        new: () => tab.openNew(),
        open: () => tab.openSaved(name),
        rename: () => tab.rename(name),
        import: () => tab.add({ name, source }),
        remove: () => tab.remove(),
        refresh: () => tab.refresh(),
      })[what]();
    }
    expect(Object.values(savedIn(storage))).toEqual(expect.arrayContaining([...precious]));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

const SOURCE = '# Größe in €\nif True:\n\tprint("é")\n';
const utf16 = Buffer.from(`\ufeff${SOURCE.replaceAll("\n", "\r\n")}`, "utf16le");

test.each([
  ["UTF-8", Buffer.from(SOURCE)],
  [
    "UTF-8 with a byte order mark and CRLF",
    Buffer.from(`\ufeff${SOURCE.replaceAll("\n", "\r\n")}`),
  ],
  ["CR alone", Buffer.from(SOURCE.replaceAll("\n", "\r"))],
  ["UTF-16", utf16],
  ["big-endian UTF-16", Buffer.from(utf16).swap16()],
])("a file in %s gives the same text", async (_, bytes) => {
  expect(await readSource(new File([bytes], "a.py"))).toBe(SOURCE);
});

test.each([
  ["without a declaration", Buffer.from("# Größe\n", "latin1"), "# Größe\n"],
  [
    "that it declares",
    Buffer.from("#!/bin/python\n# -*- coding: cp1251 -*-\n# \xe4\xe0\n", "latin1"),
    "#!/bin/python\n# -*- coding: utf-8 -*-\n# да\n",
  ],
  [
    "by Python's name for it",
    Buffer.from("# coding=latin-1\n# \xe9\n", "latin1"),
    "# coding=utf-8\n# é\n",
  ],
])("a file in a code page %s is read", async (_, bytes, text) => {
  expect(await readSource(new File([bytes], "a.py"))).toBe(text);
});

test("a bad file is refused by name, and the others are imported", async () => {
  const storage = new MemoryStorage();
  const shelf = tabOf(storage);
  await shelf.import([
    new File([new Uint8Array([127, 69, 76, 70, 0])], "binary.py"),
    new File(["1"], "Notes.PY.txt"),
    new File(["x".repeat(2 ** 20 + 1)], "huge.py"),
    new File(["1"], "Notes.py"),
    new File(["2"], "Notes.py"),
  ]);
  expect(shelf.use.getState().remark.text).toMatch(
    /binary.py is not a text file.*huge.py is larger/,
  );
  expect(savedIn(storage)).toEqual({ "Notes.py": "1", "Notes-2.py": "2" });
});
