// The shapes of docs/http.md.

import type { CallSpec, ProbeSpec } from "../wire/schema";
import type { Entities } from "../wire/table";

export interface Config {
  cores: number;
  memory: string;
  design: string;
  bugs: string[];
  /** One of the built-in names, or `name@hash` for the user's own, as for `kernel`. */
  app: string;
  kernel: string | null;
  fit: string;
  superblock_size: string;
  tunings: string[];
  /** "0" for none, as `heap_size` is for the usual size. */
  disk: string;
  resident_limit: number;
  eviction: string;
  heap: string;
  heap_size: string;
  accel: string;
  platform: "bare" | "osv";
}

/** What a new machine is booted with. */
export type Settings = Omit<Config, "accel" | "platform">;

/** What replaces the choices of a scenario, or of the machine that gets a twin. */
export type Variation = Partial<Omit<Settings, "cores" | "memory" | "disk">>;

/** The user's own, which is linked into a machine's kernel. */
export interface Application {
  /** Also its path among the machine's sources. */
  name: string;
  functions: Record<string, CallSpec>;
  /** By line. */
  probes: Record<string, ProbeSpec>;
  hooks: string[];
}

export interface WaitsFor {
  kind: string;
  key: number;
  cores: number[];
  text: string;
}

export interface Held {
  core: number;
  call: number;
  probe: string | null;
  waits_for: WaitsFor | null;
  /** The cores that have yet to answer this call's shootdown. */
  owed: number[];
}

/** One core of a deadlock. It waits for the next, and the last for the first. */
export interface Waiter {
  core: number;
  call: number;
  waits_for: WaitsFor;
}

export interface Tally {
  probes: number;
  faults: number;
  lock_waits: number;
  shootdowns: number;
}

export interface MachineTally extends Tally {
  calls: number;
  steps: number;
}

export interface Hazard {
  text: string;
  step: number | null;
}

export interface ScheduledMove {
  core: number;
  call: string;
  /** The probe that the call is about to pass after the move. Null lets it end or block. */
  until: string | null;
  occurrence: number;
}

export interface Finding {
  kind: "invariant" | "panic" | "deadlock" | "translation" | "results";
  text: string;
  preemptions: number;
  schedule: ScheduledMove[];
}

export interface Exploration {
  running: boolean;
  /** Of the scenario that is searched, and whether any of its calls overlap. */
  title: string;
  overlaps: boolean;
  tried: number;
  queued: number;
  /** How many preemptions the schedules have that are being tried. */
  preemptions: number;
  bound: number;
  complete: boolean;
  /** Complete, and no schedule lies beyond the bound. */
  exhaustive: boolean;
  seconds: number;
  notice: string | null;
  failure: Finding | null;
  /** Expectations that some schedules did not meet. Another result may well be legal. */
  notes: { line: number; core: number; do: string; problem: string; schedules: number }[];
}

/** A summary of a machine that runs freely. */
export interface Live {
  workload: string;
  count: number;
  running: boolean;
  seconds: number;
  free_bytes: number;
  entities: Entities;
}

export interface Failure {
  kind: string;
  message: string;
  file: string | null;
  line: number | null;
}

export interface Program {
  kind: "scenario" | "log";
  title: string | null;
  description: string | null;
  /** As a lesson's prose is. */
  is_markdown?: boolean;
  /** `task` is null in the run, and `first_call` follows the setup. */
  lesson?: { name: string; task: string | null; first_call?: number } | null;
  view: { name: string | null; detail: string | null; layers: string[] | null } | null;
  lines: number;
  next: number;
  finished: boolean;
  failed: number;
  summary: Record<string, unknown> | null;
}

/** The Linux program of `pagewalk exec`. */
export interface Process {
  command: string[];
  has_ended: boolean;
  exit_status: number | null;
  fault_address: string | null;
  /** The latest part of both of its streams. */
  output: string;
  output_size: number;
}

/** Where gdb holds a machine. */
export interface Halt {
  /** Grows with every halt and every write. */
  id: number;
  reason: "attach" | "past" | "failure" | "interrupt" | "breakpoint" | "ended";
  message: string | null;
  /** Null is the agent's processor. */
  core: number | null;
  function: string | null;
  file: string | null;
  line: number | null;
}

export interface Status {
  id: string;
  revision: number;
  config: Config;
  build: { id: string; is_outdated: boolean };
  application: Application | null;
  /** An exported page is `recorded`: it has no machine behind it. */
  activity: "idle" | "held" | "working" | "free" | "failed" | "halted" | "recorded";
  /** Only in an exported lesson: more steps follow once its reader has made a prediction. */
  awaits_guess?: boolean;
  /** Null while the machine is stopped or lost. */
  pid: number | null;
  first_step: number;
  steps: number;
  first_call: number;
  calls: number;
  names: Record<string, string>;
  held: Held[];
  program: Program | null;
  process: Process | null;
  job: { label: string; done: number; total: number } | null;
  notice: string | null;
  failure: Failure | null;
  deadlock: Waiter[] | null;
  /** Where to continue from after a failure, a deadlock or damage. */
  last_good_step: number | null;
  /** The last position that can be branched from. Null means all of them. */
  replayable_until: number | null;
  replay_ended_by: "workload" | "gdb" | "program" | null;
  gdb: { client: "page" | "terminal"; halt: Halt | null } | null;
  parent: { id: string; step: number } | null;
  twin: string | null;
  tally: MachineTally;
  hazards: Hazard[];
  exploration: Exploration | null;
  live: Live | null;
}

export interface Call {
  id: number;
  core: number;
  text: string;
  name: string | null;
  function: string;
  args: string[];
  /** The position at which it was given to its core. It may be held there before it begins. */
  started: number;
  begin: number | null;
  end: number | null;
  value: string | null;
  error: string | null;
  note: string | null;
  /** Why the kernel refused it. */
  reason: string | null;
  /** An access of it succeeded against the page table. */
  stale: boolean;
  tally: Tally | null;
  interrupts: [core: number, position: number][];
  /** The page adds this to a call of the application. */
  ownSpec?: CallSpec;
}

export interface Line {
  core: number;
  do: string;
  expect: string | null;
  say: string | null;
  line: number;
  /** The lines of one `together` share this number. */
  group: number;
  call: number | null;
  passed: boolean | null;
}

export interface CallReply {
  value?: string | null;
  error?: string | null;
  reason?: string | null;
  call?: number | null;
  pending?: number;
  waits_for?: WaitsFor | null;
}

export interface Example {
  name: string;
  title: string;
  kind: "scenario" | "log";
  group: string;
  description: string | null;
}

export interface CallResult {
  id: number;
  end: number | null;
  value: string | null;
  error: string | null;
  tally: Tally | null;
}

export interface ComparedCall {
  text: string;
  core: number;
  results: [CallResult | null, CallResult | null];
  same: boolean;
  /** Two designs gave results that differ only in an address or a handle. */
  moved: boolean;
}

export interface Comparison {
  common_steps: number | null;
  tallies: [MachineTally, MachineTally];
  calls: ComparedCall[];
  differences: [field: string, key: string, ours: string, theirs: string][];
  difference_count: number;
}

export interface LogOptions {
  cores: number | null;
  touch: boolean;
}
