// Between a link and the page: what the page shows, and what a link makes it show.

import type { Status } from "../api/types";
import { useArrangement } from "../store/arrangement";
import { type Anchor, type Link, oneOf } from "../store/link";
import { defaultDetail, getPage, LAYERS, usePage, VIEWS } from "../store/store";
import type { Recording } from "../trace/recording";
import { DETAILS, type Step } from "../wire/steps";

/** Rewriting the address costs the browser a frame's time, and it refuses to do so very often. */
const LINK_PAUSE_MS = 320;

/** What `link` leaves open is as the machine's scenario wishes. */
export function looksOf({ program, process }: Status, link?: Partial<Link>) {
  const wish = program?.view;
  const view =
    link?.view ?? oneOf(VIEWS, wish?.name) ?? (program || process ? "kernel" : getPage().view);
  return {
    view,
    detail: link?.detail ?? oneOf(DETAILS, wish?.detail) ?? defaultDetail(view),
    layers: link?.layers ?? LAYERS.filter((layer) => wish?.layers?.includes(layer) ?? true),
    selection: link?.selection ?? null,
  };
}

export function placeShown(): Partial<Link> {
  const { status, scene, view, detail, layers, selection } = getPage();
  const isUsual = !status?.program?.view?.layers && layers.length === LAYERS.length;
  return {
    position: scene?.position,
    view,
    detail,
    layers: isUsual ? null : layers,
    arrangement: useArrangement.getState(),
    selection,
  };
}

/** Calls `write` at once for a new machine, and for a new place when the user pauses. */
export function onNewPlace(write: () => void): void {
  let timer: number | undefined;
  function writeAfter(milliseconds: number): void {
    clearTimeout(timer);
    timer = window.setTimeout(write, milliseconds);
  }
  usePage.subscribe((now, before) => {
    const keys = ["scene", "tool", "rival", "layers"] as const;
    if (keys.every((key) => now[key] === before[key])) return;
    writeAfter(now.scene?.recording === before.scene?.recording ? LINK_PAUSE_MS : 0);
  });
  useArrangement.subscribe(() => writeAfter(LINK_PAUSE_MS));
}

/** Null at the boot, and after a step of no call. */
export async function anchorAt(recording: Recording, position: number): Promise<Anchor | null> {
  await recording.steps.load(position - 1, position);
  const { call, probe } = recording.steps.at(position - 1) ?? {};
  if (typeof call !== "number" || !probe) return null;
  const { begin } = await callWithId(recording, call);
  let occurrence = 0;
  await recording.find(begin, 1, (step) => {
    if (step.call === call && step.probe === probe) occurrence++;
    return step.index === position - 1;
  });
  return occurrence > 0 ? { call, probe, occurrence } : null;
}

/** Null if this kernel takes no such step. */
export async function positionOf(recording: Recording, anchor: Anchor): Promise<number | null> {
  const { begin, end } = await callWithId(recording, anchor.call);
  let left = anchor.occurrence;
  const found = await recording.find(begin, 1, ({ call, probe, index }: Step) => {
    if (call === anchor.call && probe === anchor.probe) left--;
    return left === 0 || index >= end;
  });
  return found !== null && left === 0 ? found + 1 : null;
}

async function callWithId({ calls, status }: Recording, id: number) {
  await calls.load(id, id + 1);
  const { begin, end } = calls.at(id) ?? {};
  return { begin: Math.max(begin ?? status.steps, status.first_step), end: end ?? status.steps };
}
