// Everything that the views draw, worked out once for each position.

import { specOf } from "../api/application";
import type { Call, Line } from "../api/types";
import { type Focus, focusOf, focusOnChanges, Marks, marksOf, rangeOfCall } from "../kernel/focus";
import { contains, type Kernel } from "../kernel/kernel";
import { labelAt, Names } from "../kernel/names";
import { PAGE } from "../kernel/paging";
import { type Picture, restingFocus } from "../kernel/picture";
import { placeOf, type Selection } from "../kernel/place";
import { type StaleAccess, staleAccessOf } from "../kernel/stale";
import { type Node, vmaAt } from "../kernel/trees";
import type { HaltedState } from "../trace/halt";
import { hasEnded, type Moment, momentAt, momentAtHalt } from "../trace/moment";
import type { Recording } from "../trace/recording";
import type { Detail } from "../wire/steps";

export interface Scene extends Picture {
  recording: Recording;
  position: number;
  moment: Moment;
  /** Set if this is the instruction at which gdb holds the machine. */
  halt: HaltedState | null;
  /** The scenario's line that the moment's call came from. */
  line: Line | undefined;
  focus: Focus;
  names: Names;
  /** An access in this call that succeeded against what the page table says. */
  staleAccess: StaleAccess | null;
}

/** A call that names no address keeps that of one of so many calls before it. */
const LOOK_BACK = 8;
/** The entry behind a stale translation is looked for in so many of the latest steps. */
const STALE_REACH = 512;
const NAMED_EARLY = ["mmap", "malloc", "reserve_range"];

const namesByRecording = new WeakMap<Recording, { version: string; names: Names }>();

function namesOf(recording: Recording): Names {
  const version = `${recording.calls.version} ${recording.status.revision}`;
  const kept = namesByRecording.get(recording);
  if (kept?.version === version) return kept.names;
  const bound = recording.status.names;
  const names = new Names(Object.keys(bound).length ? recording.calls.all() : [], bound);
  namesByRecording.set(recording, { version, names });
  return names;
}

function returnsAddress(call: Call): boolean {
  return specOf(call)?.returns === "address";
}

function addressBefore(recording: Recording, { id }: Call, position: number): bigint | null {
  for (const earlier of recording.calls.slice(id - LOOK_BACK, id).reverse()) {
    const result = hasEnded(earlier, position) && !earlier.error && earlier.value;
    if (result && returnsAddress(earlier)) return BigInt(result);
    const range = rangeOfCall(earlier);
    if (range) return range.start;
  }
  return null;
}

/** With the application guard-pages, a single taken page above a VMA is that VMA's guard. */
function isGuard({ status }: Recording, kernel: Kernel, { kind, start, end }: Node): boolean {
  if (status.config.app !== "guard-pages" || kind !== "taken") return false;
  return end - start === PAGE && vmaAt(kernel, start - 1n) !== null;
}

export function buildScene(
  recording: Recording,
  kernel: Kernel,
  detail: Detail,
  selection: Selection | null,
): Scene {
  const { position, halt } = recording;
  const moment = halt ? momentAtHalt(recording, detail, halt) : momentAt(recording, detail);
  const { call } = moment;
  // A free run is no call and touches everything, so marking its changes would say nothing.
  const marks = !halt && moment.lead?.probe === "free_run" ? new Marks() : marksOf(moment);
  const focus = call
    ? focusOf(kernel, moment, addressBefore(recording, call, position))
    : restingFocus(kernel);
  const isWritten = halt ? call?.end !== null : moment.lead?.probe === "gdb_write";
  if (isWritten) Object.assign(focus, focusOnChanges(kernel, moment.changes));
  const recent = () => recording.steps.slice(position - STALE_REACH, position);
  const staleAccess = call && staleAccessOf(kernel, call.core, recent);
  focus.frame = staleAccess?.frame ?? focus.frame;
  const names = namesOf(recording);
  // A call that is still running has no result yet, but its name belongs to the range it works on.
  const unborn =
    call?.name && call.end === null && NAMED_EARLY.includes(call.function) ? call.name : null;
  const label = (address: bigint) =>
    unborn && focus.range && contains(focus.range, address)
      ? labelAt(unborn, address - focus.range.start)
      : names.label(address, position);
  function nodeName(node: Node): string | null {
    if (node.kind === "free") return null;
    if (isGuard(recording, kernel, node)) return "guard";
    const handle = node.kind === "taken" ? null : names.handle(node.key, position, node);
    return node.kind === "loose" ? (handle ?? label(node.start)) : (label(node.start) ?? handle);
  }
  return {
    recording,
    kernel,
    position,
    moment,
    halt,
    line: recording.lines.all().find((line) => call && line.call === call.id),
    marks,
    focus,
    place: placeOf(kernel, focus, marks, selection),
    follows: selection === null,
    names,
    staleAccess,
    label,
    nodeName,
  };
}
