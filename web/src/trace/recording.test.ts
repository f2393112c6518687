import { expect, test, vi } from "vitest";
import { Recording } from "./recording";

const BULK = 3;

/** Each of six steps adds 1 to a count, but the changes of one are not sent. */
function recordingWithBulkStep() {
  const steps = Array.from({ length: 6 }, (_, i) => ({
    probe: "free_run",
    call: null,
    args: [],
    changes: i === BULK ? null : [["tree.count", "0", `${i}`, `${i + 1}`, 1]],
  }));
  const api = {
    steps: async (start, count) => ({ start, items: steps.slice(start, start + count) }),
    stateAt: vi.fn(async (step) => ({ entities: { tree: { 0: { count: `${step}` } } } })),
  };
  const status = { revision: 0, first_step: 0, steps: steps.length, first_call: 0, calls: 0 };
  return { api, recording: new Recording(api, status) };
}

test("a step without its changes is crossed by a state, which is fetched only once", async () => {
  const { api, recording } = recordingWithBulkStep();
  for (const position of [1, 3, 4, 6, 2, 5, 0]) {
    (await recording.prepare(position))();
    expect(recording.kernel.table.number("tree.count")).toBe(position);
  }
  expect(api.stateAt.mock.calls).toEqual([[1], [4]]);
});
