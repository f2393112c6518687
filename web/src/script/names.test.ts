import { expect, test } from "vitest";
import { activeParameter, Names, parametersOf } from "./names";

const KNOWN = [
  ["pagewalk", "Machine", "class", "(*, server=None, **keys)", "Machine"],
  ["pagewalk", "sweep", "function", "(experiment, /, **parameters) -> Table", "Table"],
  ["Machine", "call", "method", '(line, core=0, sep=",)") -> int', null],
  ["Machine", "state", "method", "(step=None) -> State", "State"],
  ["State", "vmas", "property", ": list[Vma]", null],
  ["Table", "select", "method", "(*columns, title=None) -> Table", "Table"],
  ["Vma", "start", "property", ": int", null],
].map(([owner, label, kind, signature, returns]) => ({ owner, label, kind, signature, returns }));

test.each([
  ["pagewalk.", "pagewalk"],
  ["with pagewalk.Machine(app=')') as box:\n    box.", "Machine"],
  ["from pagewalk import (\n  Machine,\n)\nx = Machine()  # x = 1\nx.state().", "State"],
  ["t = pagewalk.sweep(\n  f,\n  fit=[1, 2],\n)\nt = t.select('a')\nt.", "Table"],
  ["def run(box: pagewalk.Machine):\n    for vma in box.state().vmas:\n        vma.", "Vma"],
  ["def run(m):\n    m.state().vmas[0].", "Vma"],
  ["m = re.match('a', 'b')\nm.", undefined],
  ["x = Machine()\nx.", undefined],
  ["x = y\ny = x\nx = x.", undefined],
])("after %j come the members of %s", (source, owner) => {
  expect(new Names(KNOWN, source).membersAt(source.length - 1)[0]?.owner).toBe(owner);
});

test.each([
  ['m.call("mmap(0, ', "line"],
  ['m.call("a", ', "core=0"],
  ["m.call(f(1, 2), sep=", 'sep=",)"'],
  ["pagewalk.Machine(cores=", "**keys"],
  ["pagewalk.sweep(f, fit=[1, ", "**parameters"],
  ["pagewalk.sweep(f).select(1, 2, ", "*columns"],
  ["m.call(len(", undefined],
  ["m.call(1)", undefined],
])("in %j the cursor is at %s", (source, parameter) => {
  const site = new Names(KNOWN, source).callAround(source.length);
  expect(site ? parametersOf(site.callee)[activeParameter(site)] : undefined).toBe(parameter);
});
