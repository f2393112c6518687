// Everything that the views draw, worked out once for each position.

import type { Call, Line } from "../api/types";
import { type Focus, focusOf, type Marks, marksOf, rangeOfCall } from "../kernel/focus";
import { contains, type Kernel } from "../kernel/kernel";
import { labelAt, Names } from "../kernel/names";
import { type Place, placeOf, type Selection } from "../kernel/place";
import { type Moment, momentAt } from "../trace/moment";
import type { Recording } from "../trace/recording";
import { CALLS } from "../wire/schema";
import type { Detail } from "../wire/steps";

export interface Scene {
  recording: Recording;
  kernel: Kernel;
  position: number;
  moment: Moment;
  /** The scenario's line that the moment's call came from. */
  line: Line | undefined;
  marks: Marks;
  focus: Focus;
  place: Place;
  /** The user's name for an address, such as "a+4K". */
  label(address: bigint): string | null;
}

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
  return CALLS[call.function]?.returns === "address";
}

function addressBefore(recording: Recording, call: Call | null): bigint | null {
  const earlier = recording.calls.at((call?.id ?? 0) - 1);
  if (!earlier) return null;
  if (returnsAddress(earlier) && earlier.value && !earlier.error) return BigInt(earlier.value);
  return rangeOfCall(earlier)?.start ?? null;
}

export function buildScene(
  recording: Recording,
  kernel: Kernel,
  detail: Detail,
  selection: Selection | null,
): Scene {
  const { position } = recording;
  const moment = momentAt(recording, detail);
  const { call } = moment;
  const marks = marksOf(moment);
  const focus = focusOf(kernel, moment, addressBefore(recording, call));
  const names = namesOf(recording);
  // A call that is still running has no result yet, but its name belongs to the range it works on.
  const unborn = call?.name && call.end === null && call.function === "mmap" ? call.name : null;
  return {
    recording,
    kernel,
    position,
    moment,
    line: recording.lines.all().find((line) => call && line.call === call.id),
    marks,
    focus,
    place: placeOf(kernel, focus, marks, selection),
    label: (address) =>
      unborn && focus.range && contains(focus.range, address)
        ? labelAt(unborn, address - focus.range.start)
        : names.label(address, position),
  };
}
