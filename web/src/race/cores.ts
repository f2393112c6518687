// What each core is doing at a position, and what it would do if it moved next.

import type { Call, Held, Status } from "../api/types";
import type { Kernel } from "../kernel/kernel";
import { readLock } from "../kernel/locks";
import { RESERVED } from "../kernel/superblocks";
import { formatCores } from "../text/format";
import { lockName } from "../text/values";
import { hasEnded } from "../trace/moment";
import { CALLS_AROUND, type Recording } from "../trace/recording";
import { nameOf, PROBES, setBits } from "../wire/schema";
import type { Step } from "../wire/steps";

/** How far from the position a core's own steps are looked for. */
const REACH = 512;

export interface Wait {
  kind: string;
  text: string;
}

export interface Runner {
  core: number;
  text: string;
  /** Null for a scenario's line that has not been started. */
  call: Call | null;
  ended: boolean;
  /** The title of the step that it would take next, if that is known. */
  next: string | null;
  wait: Wait | null;
}

export interface Field {
  /** The calls that overlap here. One that has ended stays until the others have too. */
  runners: Runner[];
  /** The cores that have yet to answer a shootdown. */
  owing: number[];
  /** In the past, the cores whose move is the recorded next step. An answer is its asker's move too. */
  recorded: number[];
}

export function canMove({ ended, wait }: Runner): boolean {
  // Moving a core that waits for its shootdown makes the others answer.
  return !ended && (wait === null || wait.kind === "shootdown");
}

/** Whether moving a core would leave the recorded past. */
export function branchesWith({ recorded }: Field, core: number): boolean {
  return recorded.length > 0 && !recorded.includes(core);
}

export function movableCores({ runners, owing }: Field): number[] {
  const cores = new Set([...runners.filter(canMove).map(({ core }) => core), ...owing]);
  return [...cores].sort((a, b) => a - b);
}

function answerOf(cores: number[]): string {
  return `the answer of ${formatCores(cores)}`;
}

function lockWait(kernel: Kernel, key: number, wantsToRead: boolean): string | null {
  const { writer, readers } = readLock(kernel, key);
  const holders = writer !== null ? [writer] : wantsToRead ? [] : readers;
  if (holders.length === 0) return null;
  return `${lockName(kernel, key)}, held by ${formatCores(holders)}`;
}

/** A core counts as waiting until its next turn, so whether it still has to is read from the state. */
function recordedWait(kernel: Kernel, core: number, before: Step[]): Wait | null {
  const { table } = kernel;
  const kind = nameOf("core.waits_for", table.get("core.waits_for", core));
  const key = table.number("core.wait_key", core);
  if (kind === "nothing") return null;
  let text: string | null = `a ${kind.replace("_", " ")} that another core is changing`;
  if (kind === "lock") {
    const attempt = before.findLast((step) => step.core === core && step.probe.startsWith("lock_"));
    text = lockWait(kernel, key, attempt?.probe === "lock_read");
  } else if (kind === "superblock") {
    const reserved = table.number("superblock.owner", key) === RESERVED;
    text = reserved ? `superblock ${key}, which another core has reserved` : null;
  } else if (kind === "fault") {
    text = `the end of the fault of core ${key}`;
  } else if (kind === "shootdown") {
    const pending = setBits(table.get("shootdown.pending", core));
    text = pending.length > 0 ? answerOf(pending) : null;
  }
  return text === null ? null : { kind, text };
}

function liveWait({ waits_for, owed }: Held): Wait | null {
  // The server names every core, and there may be 63.
  return waits_for?.kind === "shootdown" ? { kind: "shootdown", text: answerOf(owed) } : waits_for;
}

function overlappingCalls(recording: Recording): Call[] {
  const { position, status, calls } = recording;
  const id = recording.callAt(position)?.id ?? 0;
  const nearby = calls.slice(id - CALLS_AROUND, id + CALLS_AROUND);
  const held = status.held.flatMap(({ call }) => calls.at(call) ?? []);
  const byCore = new Map<number, Call>();
  for (const call of [...nearby, ...held]) {
    const earlier = byCore.get(call.core);
    if (
      call.started <= position &&
      (!earlier || hasEnded(earlier, position)) &&
      call.id >= (earlier?.id ?? 0)
    )
      byCore.set(call.core, call);
  }
  const latest = [...byCore.values()].sort((a, b) => a.core - b.core);
  const underWay = latest.filter((call) => !hasEnded(call, position));
  const anchors = underWay.length > 0 ? underWay : latest.filter(({ end }) => end === position);
  const since = Math.min(...anchors.map(({ started }) => started));
  return latest.filter(({ end }) => end === null || end > since);
}

/** For each idle core, its next line in the `together` that is under way or would start next. */
function linesToCome({ status: { held, program }, lines }: Recording): Runner[] {
  const known = lines.all();
  const current =
    held.length > 0
      ? known.find(({ call }) => held.some((each) => each.call === call))
      : lines.at(program?.next ?? 0);
  const together = known.filter(
    ({ group, call, passed, core }) =>
      group === current?.group &&
      call === null &&
      passed === null &&
      !held.some((each) => each.core === core),
  );
  const firsts = new Map(together.toReversed().map((line) => [line.core, line.do]));
  const start = { call: null, ended: false, next: PROBES.call_begin?.title ?? null, wait: null };
  return [...firsts]
    .map(([core, text]) => ({ core, text, ...start }))
    .sort((a, b) => a.core - b.core);
}

function owingCores({ table }: Kernel, status: Status, live: boolean): number[] {
  const owing = live
    ? status.held.flatMap(({ owed }) => owed)
    : [...table.column("shootdown.pending").values()].flatMap(setBits);
  return [...new Set(owing)].sort((a, b) => a - b);
}

export function fieldAt(recording: Recording, kernel: Kernel): Field {
  const { position, status, steps } = recording;
  const live = position >= status.steps;
  if (live && status.failure) return { runners: [], owing: [], recorded: [] };
  const toCome = live ? linesToCome(recording) : [];
  if (toCome.length > 1 && status.held.length === 0)
    return { runners: toCome, owing: [], recorded: [] };

  const [before, after] = [
    steps.slice(position - REACH, position),
    steps.slice(position, position + REACH),
  ];
  const runners = overlappingCalls(recording).map((call): Runner => {
    const { core, text } = call;
    if (hasEnded(call, position)) return { core, text, call, ended: true, next: null, wait: null };
    const held = status.held.find((each) => each.call === call.id);
    const step = after.find((each) => each.call === call.id && each.core === core);
    const heldSince = position + after.length >= status.steps ? held : undefined;
    const next = step?.spec.title ?? PROBES[heldSince?.probe ?? ""]?.title ?? null;
    let wait = live && held ? liveWait(held) : null;
    if (!live && step !== after[0]) wait = recordedWait(kernel, core, before);
    return { core, text, call, ended: false, next, wait };
  });
  const asker = runners.find(
    ({ call, wait }) => wait?.kind === "shootdown" && call?.id === after[0]?.call,
  );
  const recorded = [after[0]?.core, asker?.core].filter((core) => core !== undefined);
  const joining = status.held.length > 0 ? toCome : [];
  const byCore = new Map([...runners, ...joining].map((runner) => [runner.core, runner]));
  const inOrder = [...byCore.values()].sort((a, b) => a.core - b.core);
  return { runners: inOrder, owing: owingCores(kernel, status, live), recorded };
}
