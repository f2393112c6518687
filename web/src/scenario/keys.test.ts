import { expect, test } from "vitest";
import schema from "../../../scenarios/scenario.schema.json";
import { type Rules, rulesAt, spotAfter } from "./keys";

function offered(before: string): string[] {
  const spot = spotAfter(before);
  return (spot ? rulesAt(schema as Rules, spot.path) : []).flatMap((rules) => [
    ...(spot?.takesKey ? Object.keys(rules.properties ?? {}) : []),
    ...(spot?.takesValue ? (rules.enum ?? []) : []),
  ]);
}

test.each([
  ["", "steps"],
  ["steps:\n  - do: load(a)\n", "tasks"],
  ["steps:\n  - do: load(a)\n    ", "expect"],
  ["steps:\n- together:\n  - load(a)\n  schedule:\n  - {core: 0, ", "until"],
  ['steps:\n  - {do: "munmap(a, 4K)", ', "expect"],
  ["machine: {bugs: [no-rollback], design: ", "global"],
  ["machine:\n  bugs: [no-shootdown, ", "no-rollback"],
  ["tasks:\n  - id: a\n    solution:\n      steps:\n        - a\n\n      ", "answers"],
  ["Steps:\n  - Predict:\n      choices:\n        - ", "when"],
])("after %j comes %s", (before, word) => expect(offered(before)).toContain(word));

test.each([
  "description: |\n  ",
  "title: About ",
  "steps:\n  - do: munmap(a, ",
  "steps:\n  - munmap(a, ",
  "machine: {cores: 2}  # design: ",
  "params:\n  ",
])("no key or choice comes after %j", (before) => expect(offered(before)).toEqual([]));
