// One machine's recorded past, with a cursor that can stand at any position in it.

import type { MachineApi } from "../api/client";
import type { Call, Line, Status } from "../api/types";
import { type Kernel, readKernel } from "../kernel/kernel";
import { parseChange, parseStep, type Step } from "../wire/steps";
import { type Change, Table } from "../wire/table";
import { Pages } from "./pages";

const STEPS_PER_PAGE = 256;
const LARGEST_WINDOW = 4096;
/** A call is looked at no further than this from the cursor. */
const REACH = 1280;
/** Beyond this distance, fetching the state is quicker than replaying the steps. */
const REPLAY_LIMIT = 1024;
export const CALLS_AROUND = 300;
export const LINES_AROUND = 40;

export class Recording {
  position = 0;
  /** Whether the cursor was put at the live end, and so moves on with it. */
  followsLive = false;
  kernel: Kernel | null = null;
  readonly steps: Pages<Step>;
  readonly calls: Pages<Call>;
  readonly lines: Pages<Line>;

  constructor(
    readonly api: MachineApi,
    public status: Status,
  ) {
    const extent = (first: number, end: number) => ({ first, end, revision: this.status.revision });
    this.steps = new Pages({
      pageSize: STEPS_PER_PAGE,
      capacity: 128,
      fetch: async (from, count) => {
        const { start, items } = await api.steps(from, count);
        return { start, items: items.map((raw, offset) => parseStep(raw, start + offset)) };
      },
      extent: () => extent(this.status.first_step, this.status.steps),
      isFinal: () => true,
    });
    this.calls = new Pages({
      pageSize: 512,
      capacity: 16,
      fetch: api.calls,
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

  /**
   * The latest step before `end` with a change that matches. It may lie millions of steps back, so
   * they are read in large windows and not kept. `goOn` hears how far the search has come.
   */
  async findChange(
    end: number,
    matches: (change: Change) => boolean,
    goOn: (searchedTo: number) => boolean,
  ): Promise<number | null> {
    for (
      let to = end, count = STEPS_PER_PAGE;
      to > this.status.first_step;
      count = LARGEST_WINDOW
    ) {
      if (to < end && !goOn(to)) return null;
      const from = Math.max(to - count, this.status.first_step);
      const { start, items } = await this.api.steps(from, to - from);
      const found = items.findLastIndex((step) => step.changes.map(parseChange).some(matches));
      if (found >= 0) return start + found;
      to = from;
    }
    return null;
  }

  /**
   * Fetches all that showing `wanted` needs, and returns the function that moves there. Moving is
   * synchronous, so that nothing is ever drawn from a table that is ahead of its caption.
   */
  async prepare(wanted: number): Promise<() => void> {
    const target = Math.max(this.status.first_step, Math.min(wanted, this.status.steps));
    const [move] = await Promise.all([this.route(target), this.loadSurroundings(target)]);
    return () => {
      move();
      this.position = target;
      // A failed prefetch is retried, and reported, when its steps are really needed.
      this.steps.load(target - 2 * STEPS_PER_PAGE, target + 2 * STEPS_PER_PAGE).catch(() => {});
    };
  }

  private async route(target: number): Promise<() => void> {
    const [low, high] = [Math.min(this.position, target), Math.max(this.position, target)];
    const table = this.kernel?.table;
    if (table && high - low <= REPLAY_LIMIT && low >= this.status.first_step) {
      await this.steps.load(low, high);
      const steps = this.steps.slice(low, high);
      const changes = steps.flatMap((step) => step.changes);
      if (steps.length === high - low) {
        return () => (target === high ? table.apply(changes) : table.undo(changes));
      }
    }
    const { entities } = await this.api.stateAt(target);
    return () => {
      this.kernel = readKernel(new Table(entities));
    };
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
