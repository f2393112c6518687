// The recording inside an exported page, which answers in place of a server.

import { ApiError, type MachineApi } from "../api/client";
import type { Call, Line, Status } from "../api/types";
import type { Run } from "../course/run";
import { hex } from "../text/format";
import { FIELDS, type Field } from "../wire/schema";
import type { RawChange, RawStep } from "../wire/steps";
import type { Entities } from "../wire/table";
import type { ExportedLesson, Question } from "./lesson";

/** As on the server: a step with more is crossed by its state, and lists no changes. */
const MOST_LISTED_CHANGES = 10_000;

type Step = RawStep & { changes: RawChange[] };

interface Header {
  /** A link's keys, which say how the page opens. */
  place: string;
  status: Partial<Status>;
  lines: Line[];
  calls: Call[];
  lesson: ExportedLesson | null;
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

function windowOf<T>(first: number, end: () => number, slice: (from: number, to: number) => T[]) {
  return async (from: number, count: number) => {
    const start = Math.max(from, first);
    return { start, items: slice(start - first, Math.min(start + count, end()) - first) };
  };
}

export class Playback {
  /** Of as much as the reader may see by now. */
  status: Status;
  readonly place: string;
  readonly lesson: ExportedLesson | null;
  private readonly whole: Status;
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
    this.whole = { ...AT_REST, ...this.header.status } as Status;
    this.status = this.whole;
    this.place = this.header.place;
    this.lesson = this.header.lesson;
  }

  /** The position at its very end, whether or not the reader may go there yet. */
  get end(): number {
    return this.whole.steps;
  }

  /** Hides all from a question on, in the timeline too. Without one, it shows everything. */
  endBefore(question: Question | undefined): Status {
    const revision = this.status.revision + 1;
    this.status = { ...this.whole, revision };
    if (!question) return this.status;
    const { step: steps, call: calls } = question;
    const named = this.header.calls.filter(({ name, value }) => name && value);
    const boundInPage = new Set(named.map(({ name }) => name));
    const names = Object.fromEntries([
      ...Object.entries(this.whole.names).filter(([name]) => !boundInPage.has(name)),
      ...named.filter(({ id }) => id < calls).map(({ name, value }) => [name, value]),
    ]);
    const hazards = this.whole.hazards.filter(({ step }) => step !== null && step <= steps);
    const atRest = { held: [], failure: null, deadlock: null, awaits_guess: true };
    this.status = { ...this.status, ...atRest, steps, calls, names, hazards };
    return this.status;
  }

  private callOf({ call }: Line): Call | undefined {
    return this.header.calls[(call ?? -1) - this.whole.first_call];
  }

  /** How far the scenario's lines had come at a position. */
  runAt(position: number): Omit<Run, "predictions"> {
    const { lines, calls } = this.header;
    const hasBegun = ({ begin }: Call) => begin !== null && begin < position;
    const isStarted = (line: Line) => {
      const call = this.callOf(line);
      return call ? hasBegun(call) : line.call !== null;
    };
    const group = lines.findLast(isStarted)?.group;
    const next = lines.findLastIndex((line) => line.group === group) + 1;
    return {
      total: lines.length,
      next: position === this.end ? (this.whole.program?.next ?? next) : next,
      isInCall:
        calls.some((call) => hasBegun(call) && (call.end ?? this.end) > position) ||
        lines.some((line) => line.group === group && line.call !== null && !isStarted(line)),
      lineAt: (index) => lines[index],
    };
  }

  /** Where the lines before `line` have ended, or else the first call after `position` has. */
  positionBefore(line: number, position: number): number {
    const ends = this.header.lines.map((each) => this.callOf(each)?.end ?? 0);
    const end = ends.slice(0, line).reduce((most, each) => Math.max(most, each), 0);
    return end > position ? end : (ends.find((each) => each > position) ?? this.end);
  }

  /** The lines that a question is about. */
  linesOf({ line, end_line }: Question): Line[] {
    return this.header.lines.slice(line, end_line);
  }

  /** Only what reads the past. Nothing in an exported page asks for more. */
  get api(): MachineApi {
    const { first_step, first_call } = this.status;
    const { calls, lines, lesson } = this.header;
    const values = new Map(Object.entries(lesson?.values ?? {}));
    const reading: Partial<MachineApi> = {
      steps: windowOf(
        first_step,
        () => this.status.steps,
        (from, to) => this.outlines(from, to),
      ),
      calls: windowOf(
        first_call,
        () => this.status.calls,
        (from, to) => calls.slice(from, to),
      ),
      lines: windowOf(
        0,
        () => lines.length,
        (from, to) => lines.slice(from, to),
      ),
      stateAt: async (step = this.status.steps) => ({ entities: this.stateAt(step - first_step) }),
      lastChange: async (prefix, key, before) => ({ step: this.lastChange(prefix, key, before) }),
      call: async (expression) => {
        const value = values.get(expression);
        if (value === undefined) throw new ApiError("The recording has no such value.", 400);
        return { value } as Awaited<ReturnType<MachineApi["call"]>>;
      },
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
