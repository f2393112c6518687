// What a running script tells the page. server/pagewalk/client/browser.py writes these.

export type Unit = "bytes" | "address" | null;
/** An integer past 2^53 is a string. */
export type Cell = number | string | null;

export interface Column {
  name: string;
  unit: Unit;
}

export interface TableEvent {
  type: "table";
  title: string | null;
  columns: Column[];
  rows: Cell[][];
  csv: string;
}

export interface PlotEvent {
  type: "plot";
  title: string | null;
  kind: "line" | "bar" | "dot";
  x: string;
  y: string[];
  color: string | null;
  log_x: boolean;
  log_y: boolean;
  table: TableEvent;
}

export interface TextEvent {
  type: "text";
  stream: "stdout" | "stderr";
  text: string;
}

export interface ProgressEvent {
  type: "progress";
  label: string;
  done: number;
  total: number;
}

export interface ErrorEvent {
  type: "error";
  name: string;
  message: string;
  line: number | null;
  column: number | null;
  traceback: string;
}

export type ScriptEvent =
  TextEvent | TableEvent | PlotEvent | ProgressEvent | ErrorEvent | { type: "done" };

/** A Python that has imported the client. Its files are not part of its memory. */
export interface Snapshot {
  memory: Uint8Array;
  client: ArrayBuffer;
}

/** From the page to the worker: first the one, then the other. */
export type Order =
  | { type: "prepare"; baseUrl: string; snapshot: Snapshot | null }
  | { type: "run"; baseUrl: string; source: string; filename: string; lease: string };

/** From the worker to the page. */
export type Report =
  ScriptEvent | { type: "ready"; snapshot: Snapshot | null } | { type: "broken"; message: string };
