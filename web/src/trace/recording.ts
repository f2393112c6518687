// One machine's recorded past, with a cursor that can stand at any position in it.

import { withOwnSpec } from "../api/application";
import type { MachineApi } from "../api/client";
import type { Call, Line, Status } from "../api/types";
import type { Concern } from "../kernel/concerns";
import { type Kernel, readKernel } from "../kernel/kernel";
import { hex } from "../text/format";
import { parseStep, type Step } from "../wire/steps";
import { Table } from "../wire/table";
import { fetchHalt, type HaltedState } from "./halt";
import { Pages } from "./pages";

const STEPS_PER_PAGE = 256;
/** A call is looked at no further than this from the cursor. */
const REACH = 1280;
/** Beyond this distance, fetching even a small state is quicker than replaying the steps. */
const REPLAY_LIMIT = 1024;
/** A step takes about as long to fetch as this many values of a state. */
const VALUES_PER_STEP = 24;
const STEP_PAGES = 128;
export const CALLS_AROUND = 300;
export const LINES_AROUND = 40;

interface Cursor {
  kernel: Kernel;
  position: number;
}

/** How far it pays to replay steps. All of them must fit into the pages that are kept. */
function replayLimit({ table }: Kernel): number {
  const affordable = Math.min(table.size / VALUES_PER_STEP, (STEP_PAGES * STEPS_PER_PAGE) / 2);
  return Math.max(REPLAY_LIMIT, affordable);
}

export class Recording {
  position = 0;
  /** Whether the cursor was put at the live end, and so moves on with it. */
  followsLive = false;
  kernel: Kernel | null = null;
  /** Set at the live end of a machine that gdb holds. The kernel's table then has its changes too. */
  halt: HaltedState | null = null;
  readonly steps: Pages<Step>;
  readonly calls: Pages<Call>;
  readonly lines: Pages<Line>;
  /** Where the cursor stood before the latest jump. Going back there needs no second fetch. */
  private former: Cursor | null = null;

  constructor(
    readonly api: MachineApi,
    public status: Status,
  ) {
    const extent = (first: number, end: number) => ({ first, end, revision: this.status.revision });
    this.steps = new Pages({
      pageSize: STEPS_PER_PAGE,
      capacity: STEP_PAGES,
      fetch: async (from, count) => {
        const { start, items } = await api.steps(from, count);
        const own = status.application?.probes;
        return { start, items: items.map((raw, offset) => parseStep(raw, start + offset, own)) };
      },
      extent: () => extent(this.status.first_step, this.status.steps),
      isFinal: () => true,
    });
    this.calls = new Pages({
      pageSize: 512,
      capacity: 16,
      fetch: async (from, count) => {
        const { start, items } = await api.calls(from, count);
        return { start, items: items.map((call) => withOwnSpec(call, status)) };
      },
      extent: () => extent(this.status.first_call, this.status.calls),
      isFinal: (call) => call.end !== null,
    });
    this.lines = new Pages({
      pageSize: 64,
      capacity: 16,
      fetch: api.lines,
      extent: () => extent(0, this.status.program?.lines ?? 0),
      isFinal: (line) => line.passed !== null,
    });
  }

  /** The call that the step before `position` belongs to. */
  callAt(position: number): Call | undefined {
    return this.calls.at(this.steps.at(position - 1)?.call ?? -1);
  }

  /** The positions between which the call at `position` ran, within reach. */
  callExtent(position: number): [number, number] {
    const call = this.callAt(position);
    if (!call) return [position, position];
    return [
      Math.max(call.begin ?? position, position - REACH, this.status.first_step),
      Math.min(call.end ?? this.status.steps, position + REACH),
    ];
  }

  /** The index of the nearest step that matches, from `from` on in a direction. */
  async find(
    from: number,
    direction: 1 | -1,
    matches: (step: Step) => boolean,
  ): Promise<number | null> {
    for (let i = from; i >= this.status.first_step && i < this.status.steps; i += direction) {
      if (!this.steps.at(i)) await this.steps.load(i, i + 1);
      const step = this.steps.at(i);
      if (step && matches(step)) return i;
    }
    return null;
  }

  /** The latest step before `end` that changed one of the rows. `goOn` can give up a long search. */
  async findChange(
    end: number,
    concerns: Concern[],
    goOn: (searchedTo: number) => boolean,
  ): Promise<number | null> {
    let latest = -1;
    const search = async ({ prefix, key, matches }: Concern) => {
      for (let before = end; before > latest; ) {
        const { step: after } = await this.api.lastChange(prefix, hex(key), before);
        if (after === null || after > before) return;
        before = after - 1;
        if (matches) await this.steps.load(before, after);
        const step = this.steps.at(before);
        const own = step?.changes.filter(
          (each) => each.key === key && each.field.startsWith(prefix),
        );
        if (!matches || step?.bulk || own?.some(matches)) latest = Math.max(latest, before);
        else if (!goOn(before)) return;
      }
    };
    await Promise.all(concerns.map(search));
    return latest < 0 ? null : latest;
  }

  /**
   * Fetches all that showing `wanted` needs, and returns the function that moves there. Moving is
   * synchronous, so that nothing is ever drawn from a table that is ahead of its caption.
   */
  async prepare(wanted: number): Promise<() => void> {
    const target = Math.max(this.status.first_step, Math.min(wanted, this.status.steps));
    const where = target === this.status.steps ? this.status.gdb?.halt : null;
    const [move, halt] = await Promise.all([
      this.route(target),
      where ? fetchHalt(this.api, where, target) : null,
      this.loadSurroundings(target),
    ]);
    // gdb has gone on already. The picture of its last stop stays until the news of the next.
    if (where && !halt && this.halt) return () => {};
    return () => {
      this.kernel?.table.undo(this.halt?.changes ?? []);
      move();
      this.kernel?.table.apply(halt?.changes ?? []);
      this.halt = halt;
      this.position = target;
      // A failed prefetch is retried, and reported, when its steps are really needed.
      this.steps.load(target - 2 * STEPS_PER_PAGE, target + 2 * STEPS_PER_PAGE).catch(() => {});
    };
  }

  private async route(target: number): Promise<() => void> {
    const here = this.kernel && { kernel: this.kernel, position: this.position };
    const onward = here && (await this.replay(here, target));
    if (onward) return onward;
    const { former } = this;
    const fromFormer = former && (await this.replay(former, target));
    const kernel =
      former && fromFormer
        ? former.kernel
        : readKernel(new Table((await this.api.stateAt(target)).entities));
    return () => {
      fromFormer?.();
      this.former = here;
      this.kernel = kernel;
    };
  }

  /** The function that moves a cursor's table by recorded changes, if those lead to the target. */
  private async replay({ kernel, position }: Cursor, target: number): Promise<(() => void) | null> {
    const [low, high] = [Math.min(position, target), Math.max(position, target)];
    if (low < this.status.first_step || high - low > replayLimit(kernel)) return null;
    await this.steps.load(low, high);
    const steps = this.steps.slice(low, high);
    if (steps.length < high - low || steps.some((step) => step.bulk)) return null;
    const changes = steps.flatMap((step) => step.changes);
    return () => (target === high ? kernel.table.apply(changes) : kernel.table.undo(changes));
  }

  private async loadSurroundings(position: number): Promise<void> {
    await this.steps.load(position - 1, position + 1);
    const id = this.steps.at(position - 1)?.call ?? this.steps.at(position)?.call ?? 0;
    // Unless the console was used in between, a scenario's line has the number of its call.
    const line = Math.min(id, this.status.program?.next ?? 0);
    await Promise.all([
      this.calls.load(id - CALLS_AROUND, id + CALLS_AROUND),
      this.lines.load(line - LINES_AROUND, line + 2 * LINES_AROUND),
    ]);
    await this.steps.load(...this.callExtent(position));
  }
}
