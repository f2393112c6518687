// Moving through time. In the past that needs only recorded steps; at the live end it moves the
// kernel itself.

import { hasStatus, messageOf, UNREACHABLE } from "../api/client";
import type { Status } from "../api/types";
import { concerns } from "../kernel/concerns";
import { formatCount } from "../text/format";
import type { Recording } from "../trace/recording";
import { type Detail, stopsBefore } from "../wire/steps";
import { awaitsPrediction, summonPrediction } from "./course";
import { isHalted, refuseMove, runningJob } from "./halts";
import { getPage, inform, redraw, setPage } from "./store";

const PLAY_INTERVAL_MS = { basics: 2400, kernel: 1000 };
/** Showing a job's progress slows the job, so after each picture the page rests several times as long. */
const REST_FACTOR = 3;
const LEAST_REST_MS = 200;
/** gdb's `next` lets the machine run for a moment. Its picture stays so long, or it would flicker. */
const HALT_GRACE_MS = 400;

let queue: Promise<void> = Promise.resolve();
let wanted: number | null = null;
let restUntil = 0;
let catchingUp: Recording | null = null;
let playTimer: number | undefined;
let graceTimer: number | undefined;

export function report(error: unknown): void {
  // The lost connection has a banner of its own, which leaves when the connection is back.
  const explained = hasStatus(error, UNREACHABLE) && getPage().connection !== "open";
  if (!explained) setPage({ notice: { tone: "error", text: messageOf(error) } });
  setPage({ playing: false });
}

/** Runs moves one after another, and drops those meant for a machine that was replaced. */
export function enqueue(move: (recording: Recording) => Promise<void>): Promise<void> {
  const { recording } = getPage();
  const isCurrent = () => recording === getPage().recording;
  setPage(({ pending }) => ({ pending: pending + 1 }));
  queue = queue
    .then(() => (recording && isCurrent() ? move(recording) : undefined))
    .catch((error) => (isCurrent() ? report(error) : undefined))
    .finally(() => setPage(({ pending }) => ({ pending: pending - 1 })));
  return queue;
}

export async function moveTo(recording: Recording, position: number): Promise<void> {
  const live = position >= recording.status.steps;
  (await recording.prepare(position))();
  recording.followsLive = live;
  if (recording === getPage().recording) redraw();
}

export function adoptStatus(recording: Recording, status: Status): void {
  if (status.revision >= recording.status.revision) recording.status = status;
}

function catchUp(behind: Recording): void {
  if (catchingUp === behind) return;
  catchingUp = behind;
  void enqueue(async (recording) => {
    catchingUp = null;
    const began = performance.now();
    restUntil = Number.POSITIVE_INFINITY;
    try {
      await moveTo(recording, recording.followsLive ? recording.status.steps : recording.position);
    } finally {
      restUntil = performance.now() + LEAST_REST_MS + REST_FACTOR * (performance.now() - began);
    }
  });
}

function showStatus(recording: Recording): void {
  clearTimeout(graceTimer);
  graceTimer = undefined;
  if (recording !== getPage().recording) return;
  const { status } = recording;
  // A machine that runs freely records no steps, so there is nothing to draw but its summary.
  if (status.activity === "free") {
    setPage({ status });
    return;
  }
  const job = runningJob(status);
  if (job) setPage({ status });
  if (!job || recording.halt || performance.now() >= restUntil) catchUp(recording);
}

/** Takes in news from the server. Whoever watches the live end stays at the live end. */
export function receiveStatus(recording: Recording, status: Status): void {
  if (status.revision <= recording.status.revision) return;
  adoptStatus(recording, status);
  const mayHaltAgain = recording.halt && status.gdb && !isHalted(status);
  if (mayHaltAgain) graceTimer ??= window.setTimeout(showStatus, HALT_GRACE_MS, recording);
  else showStatus(recording);
}

/** A halted machine counts, so that an attempt to move it is answered with the reason. */
export function canAdvance({ activity, program, process, awaits_guess }: Status): boolean {
  return (
    awaits_guess === true ||
    activity === "held" ||
    activity === "halted" ||
    (activity === "idle" && !!program && program.next < program.lines) ||
    (activity === "idle" && process?.has_ended === false)
  );
}

function explainStandstill({ held, last_good_step }: Status): void {
  pause();
  const blocked = held.find(({ waits_for }) => waits_for);
  // A machine that can only be rewound has a banner already.
  if (blocked && last_good_step === null)
    inform(`No call can go on: core ${blocked.core} waits for ${blocked.waits_for?.text}.`);
}

export function stepForward(detail: Detail = getPage().detail): Promise<void> {
  return enqueue(async (recording) => {
    const { position } = recording;
    const stop = await recording.find(position + 1, 1, (step) => stopsBefore(step, detail));
    if (stop !== null) return moveTo(recording, stop);
    if (position === recording.status.steps) {
      if (isHalted(recording.status)) {
        pause();
        return refuseMove(recording.status, () => stepForward(detail));
      }
      if (!canAdvance(recording.status)) {
        pause();
        return redraw();
      }
      if (recording.status.awaits_guess) summonPrediction();
      if (recording.status.awaits_guess || awaitsPrediction(recording)) return pause();
      adoptStatus(recording, await recording.api.advance(detail));
      if (recording.status.steps === position) explainStandstill(recording.status);
    }
    await moveTo(recording, recording.status.steps);
  });
}

export function stepBack(detail: Detail = getPage().detail): Promise<void> {
  pause();
  return enqueue(async (recording) => {
    const from = recording.position - 1;
    const stop = await recording.find(from, -1, (step) => stopsBefore(step, detail));
    await moveTo(recording, stop ?? 0);
  });
}

/** Of several seeks that pile up while scrubbing, only the last is made. */
export function seek(position: number): Promise<void> {
  pause();
  wanted = position;
  return enqueue(async (recording) => {
    const target = wanted;
    wanted = null;
    if (target !== null) await moveTo(recording, target);
  });
}

export function goLive(): Promise<void> {
  return seek(Number.POSITIVE_INFINITY);
}

/** Goes to just after a step, with the finer steps that belong to it. */
export async function moveAfter(
  recording: Recording,
  index: number,
  detail: Detail,
): Promise<void> {
  const stop = await recording.find(index + 1, 1, (step) => stopsBefore(step, detail));
  await moveTo(recording, stop ?? recording.status.steps);
}

export function seekAfter(index: number, detail: Detail): Promise<void> {
  pause();
  return enqueue((recording) => moveAfter(recording, index, detail));
}

export function runToEnd(): Promise<void> {
  pause();
  return enqueue(async (recording) => {
    adoptStatus(recording, await recording.api.advance("end"));
    await moveTo(recording, recording.status.steps);
  });
}

export function cancelJob(): void {
  getPage().recording?.api.cancel().catch(report);
}

export function seekLastChange(): Promise<void> {
  pause();
  return enqueue(async (recording) => {
    const { scene, selection, pending, detail } = getPage();
    if (!scene) return;
    const matches = concerns(scene.kernel, scene.place, selection);
    // Any other move gives up a long search, also one that does nothing.
    const cancelled = () => getPage().pending > pending;
    const action = { label: "Stop", run: () => enqueue(async () => {}) };
    function goOn(searchedTo: number): boolean {
      const text = `Searching for the last change: none after step ${formatCount(searchedTo)}…`;
      setPage({ notice: { tone: "info", text, action } });
      return !cancelled();
    }
    // Leaving out the present moment lets the next press find the change before that one.
    const found = await recording.findChange(scene.moment.lead?.index ?? 0, matches, goOn);
    setPage({ notice: null });
    if (found !== null) {
      setPage({ selection: selection ?? { kind: "address", value: scene.place.address } });
      await moveAfter(recording, found, detail);
    } else if (!cancelled()) {
      setPage({ notice: { tone: "info", text: "No earlier step changed what is selected." } });
    }
  });
}

export function pause(): void {
  clearTimeout(playTimer);
  if (getPage().playing) setPage({ playing: false });
}

async function playOn(): Promise<void> {
  await stepForward();
  const { playing, view, speed } = getPage();
  clearTimeout(playTimer);
  if (playing) playTimer = window.setTimeout(playOn, PLAY_INTERVAL_MS[view] / speed);
}

export function togglePlay(): void {
  const { playing, recording } = getPage();
  pause();
  if (playing || !recording) return;
  const { position, status } = recording;
  if (position === status.steps && !canAdvance(status)) void seek(0);
  setPage({ playing: true });
  void playOn();
}
