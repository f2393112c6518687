// Where a lesson's run stands: which prediction is due, which are resolved, and what is listed.

import type { Prediction } from "../api/course";
import type { Line } from "../api/types";

/** More lines than this without prose are folded in the list, and run at one go. */
const QUIET_LINES = 6;

export interface Run {
  total: number;
  /** The first line that the live machine has not started. */
  next: number;
  isInCall: boolean;
  /** Undefined for a line that is not loaded. */
  lineAt(index: number): Line | undefined;
  predictions: readonly Prediction[];
}

function isCall(line: Line | undefined): boolean {
  return !line || /\w\s*\(/.test(line.do);
}

/** The first prediction without an answer whose line has yet to start. */
export function openPrediction({ predictions, next }: Run): Prediction | undefined {
  return predictions.find(({ result, line }) => !result && line >= next);
}

/** The open prediction, if a move would start its line. A move passes lines that are no calls. */
export function duePrediction(run: Run): Prediction | undefined {
  const open = openPrediction(run);
  if (!open || run.isInCall) return undefined;
  for (let index = run.next; index < open.line; index++)
    if (isCall(run.lineAt(index))) return undefined;
  return open;
}

export function hasRun(run: Run, { line, end_line }: Prediction): boolean {
  if (run.next !== end_line) return run.next > end_line;
  for (let index = line; run.isInCall && index < end_line; index++)
    if ((run.lineAt(index)?.passed ?? null) === null) return false;
  return true;
}

/** A repeated line says its prose only once. */
export function sayOf({ lineAt }: Run, index: number): string | null {
  const say = lineAt(index)?.say ?? null;
  return say === lineAt(index - 1)?.say ? null : say;
}

function isQuiet(run: Run, index: number): boolean {
  const isAsked = ({ line, end_line }: Prediction) => index === line || index === end_line - 1;
  return sayOf(run, index) === null && !run.predictions.some(isAsked);
}

/** Where one press stops: after a prediction's lines, a long quiet stretch, a group or a repeat. */
export function nextStop(run: Run): number {
  const { total, lineAt } = run;
  if (run.isInCall) return run.next;
  let { next } = run;
  while (next < total - 1 && !isCall(lineAt(next))) next++;
  const asked = run.predictions.find(({ line, end_line }) => line <= next && next < end_line);
  if (asked) return asked.end_line;
  let quietEnd = next;
  while (quietEnd < total && isQuiet(run, quietEnd)) quietEnd++;
  if (quietEnd - next > QUIET_LINES) return quietEnd;
  const first = lineAt(next);
  const goesWith = (line?: Line) =>
    line && (line.group === first?.group || (line.say !== null && line.say === first?.say));
  const limit = run.predictions.find(({ line }) => line > next)?.line ?? total;
  let end = next + 1;
  while (end < limit && goesWith(lineAt(end))) end++;
  return end;
}

export type Row =
  | { kind: "line"; index: number; line: Line }
  | { kind: "fold"; index: number; count: number }
  | { kind: "prediction"; prediction: Prediction };

/** With predictions, the list ends with the next press, since later lines could give an answer away. */
export function listedLines(run: Run): number {
  if (run.predictions.length === 0) return run.total;
  const underWay = run.predictions.filter(({ line }) => line < run.next).at(-1)?.end_line ?? 0;
  return Math.min(run.total, Math.max(underWay, nextStop(run)));
}

export function rowsOf(run: Run, current: number | null): Row[] {
  const end = listedLines(run);
  const rows: Row[] = [];
  let quiet: number[] = [];
  function list(index: number): void {
    const [line, last] = [run.lineAt(index), rows.at(-1)];
    if (line) rows.push({ kind: "line", index, line });
    else if (last?.kind === "fold") last.count++;
    else rows.push({ kind: "fold", index, count: 1 });
  }
  function listQuiet(): void {
    const [first = 0, count] = [quiet[0], quiet.length];
    if (count > QUIET_LINES) {
      list(first);
      rows.push({ kind: "fold", index: first + 1, count: count - 2 });
      list(first + count - 1);
    } else quiet.forEach(list);
    quiet = [];
  }
  for (let index = 0; index < end; index++) {
    if (index !== current && index !== run.next && isQuiet(run, index)) {
      quiet.push(index);
      continue;
    }
    listQuiet();
    list(index);
    for (const prediction of run.predictions.filter(({ end_line }) => end_line === index + 1))
      rows.push({ kind: "prediction", prediction });
  }
  listQuiet();
  return rows;
}
