// The recording inside an exported page, which answers in place of a server.

import type { MachineApi } from "../api/client";
import type { Call, Line, Status } from "../api/types";
import { hex } from "../text/format";
import { FIELDS, type Field } from "../wire/schema";
import type { RawChange, RawStep } from "../wire/steps";
import type { Entities } from "../wire/table";

/** As on the server: a step with more is crossed by its state, and lists no changes. */
const MOST_LISTED_CHANGES = 10_000;

type Step = RawStep & { changes: RawChange[] };

interface Header {
  /** A link's keys, which say how the page opens. */
  place: string;
  status: Partial<Status>;
  lines: Line[];
  calls: Call[];
}

const AT_REST = {
  id: "recording",
  revision: 0,
  build: { id: "", is_outdated: false },
  activity: "recorded",
  pid: null,
  held: [],
  hazards: [],
  process: null,
  job: null,
  notice: null,
  failure: null,
  deadlock: null,
  last_good_step: null,
  replayable_until: null,
  replay_ended_by: null,
  gdb: null,
  parent: null,
  twin: null,
  exploration: null,
  live: null,
} satisfies Partial<Status>;

function windowOf<T>(first: number, slice: (from: number, to: number) => T[]) {
  return async (from: number, count: number) => {
    const start = Math.max(from, first);
    return { start, items: slice(start - first, start - first + count) };
  };
}

export class Playback {
  readonly status: Status;
  readonly place: string;
  private readonly header: Header;
  private readonly sources: Map<string, string>;
  /** Each stays text until it is needed, which opens a long recording much sooner. */
  private readonly steps: string[];
  private readonly entities: Entities;
  /** How many of the steps `entities` has taken. */
  private taken = 0;

  /** The lines are the header, the first state, the steps and the source files. */
  constructor(text: string) {
    const [header = "", state = "", ...steps] = text.trimEnd().split("\n");
    this.header = JSON.parse(header);
    this.entities = JSON.parse(state).entities;
    this.sources = new Map(Object.entries(JSON.parse(steps.pop() ?? "")));
    this.steps = steps;
    this.status = { ...AT_REST, ...this.header.status } as Status;
    this.place = this.header.place;
  }

  /** Only what reads the past. Nothing in an exported page asks for more. */
  get api(): MachineApi {
    const { first_step, first_call } = this.status;
    const { calls, lines } = this.header;
    const reading: Partial<MachineApi> = {
      steps: windowOf(first_step, (from, to) => this.outlines(from, to)),
      calls: windowOf(first_call, (from, to) => calls.slice(from, to)),
      lines: windowOf(0, (from, to) => lines.slice(from, to)),
      stateAt: async (step = this.status.steps) => ({ entities: this.stateAt(step - first_step) }),
      lastChange: async (prefix, key, before) => ({ step: this.lastChange(prefix, key, before) }),
      source: async (path) => {
        const text = this.sources.get(path);
        if (text === undefined) throw new Error("This file’s source is not in the recording.");
        return text;
      },
    };
    return reading as MachineApi;
  }

  /** A trace of another release may have fields that these views do not know. */
  private step(index: number): Step {
    const step: Step = JSON.parse(this.steps[index] ?? "");
    return { ...step, changes: step.changes.filter(([field]) => Object.hasOwn(FIELDS, field)) };
  }

  private outlines(from: number, to: number): RawStep[] {
    return this.steps.slice(from, to).map((_, offset) => {
      const step = this.step(from + offset);
      return step.changes.length > MOST_LISTED_CHANGES ? { ...step, changes: null } : step;
    });
  }

  private stateAt(count: number): Entities {
    for (; this.taken < count; this.taken++) {
      for (const [field, key, , after, run] of this.step(this.taken).changes)
        this.set(field, key, after, run);
    }
    for (; this.taken > count; this.taken--) {
      for (const [field, key, before, , run] of this.step(this.taken - 1).changes.reverse())
        this.set(field, key, before, run);
    }
    return this.entities;
  }

  private set(field: Field, first: string, value: string, run: number): void {
    const [entity = "", name = ""] = field.split(".");
    this.entities[entity] ??= {};
    const rows = this.entities[entity];
    for (let offset = 0; offset < run; offset++) {
      const key = offset === 0 ? first : hex(BigInt(first) + BigInt(offset));
      rows[key] ??= {};
      rows[key][name] = value;
    }
  }

  private lastChange(prefix: string, key: string, before: number): number | null {
    const { first_step } = this.status;
    const wanted = BigInt(key);
    const isWanted = ([field, first, , , run]: RawChange) =>
      `${field}.`.startsWith(`${prefix.replace(/\.$/, "")}.`) &&
      BigInt(first) <= wanted &&
      wanted < BigInt(first) + BigInt(run);
    for (let index = Math.min(before - first_step, this.steps.length) - 1; index >= 0; index--) {
      if (this.steps[index]?.includes(`["${prefix}`) && this.step(index).changes.some(isWanted))
        return first_step + index + 1;
    }
    return null;
  }
}
