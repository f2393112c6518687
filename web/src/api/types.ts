// The shapes of docs/http.md.

export interface Config {
  cores: number;
  memory: string;
  design: string;
  accel: string;
}

export interface WaitsFor {
  kind: string;
  cores: number[];
  text: string;
}

export interface Held {
  core: number;
  call: number;
  probe: string | null;
  waits_for: WaitsFor | null;
}

export interface Program {
  kind: "scenario" | "log";
  title: string | null;
  description: string | null;
  view: { name: string | null; detail: string | null; layers: string[] | null } | null;
  lines: number;
  next: number;
  finished: boolean;
  failed: number;
  summary: Record<string, unknown> | null;
}

export interface Status {
  id: string;
  revision: number;
  config: Config;
  activity: "idle" | "held" | "working" | "failed";
  first_step: number;
  steps: number;
  first_call: number;
  calls: number;
  names: Record<string, string>;
  held: Held[];
  program: Program | null;
  job: { label: string; done: number; total: number } | null;
  notice: string | null;
  failure: { kind: string; message: string; file: string | null; line: number | null } | null;
}

export interface Call {
  id: number;
  core: number;
  text: string;
  name: string | null;
  function: string;
  args: string[];
  begin: number | null;
  end: number | null;
  value: string | null;
  error: string | null;
  note: string | null;
  interrupts: [core: number, position: number][];
}

export interface Line {
  core: number;
  do: string;
  expect: string | null;
  say: string | null;
  line: number;
  call: number | null;
  passed: boolean | null;
}

export interface CallReply {
  value?: string | null;
  error?: string | null;
  call?: number | null;
  pending?: number;
  waits_for?: WaitsFor | null;
}

export interface Example {
  name: string;
  title: string;
  kind: "scenario" | "log";
  description: string | null;
}

export interface LogOptions {
  cores: number | null;
  touch: boolean;
}
