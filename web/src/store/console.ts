// Sends the console's lines to the machine.

import { create } from "zustand";
import { specOf } from "../api/application";
import { ApiError, hasStatus, messageOf } from "../api/client";
import type { Call, CallReply } from "../api/types";
import { formatAddress, formatCount } from "../text/format";
import { formatResult, whyFailed } from "../text/values";
import type { Recording } from "../trace/recording";
import { isHalted, whyHalted } from "./halts";
import { adoptStatus, enqueue, moveTo, pause, stepForward } from "./navigation";
import { usePreferences } from "./preferences";
import { getPage, setPage } from "./store";

const HISTORY_LENGTH = 200;

export interface Reply {
  text: string;
  failed: boolean;
  /** Where in the line the mistake is, from 1. */
  column?: number | null;
  /** The core is still in a call, which can be finished first. */
  busy?: boolean;
  /** The call succeeded against what the page table says. */
  stale?: boolean;
  /** gdb holds the machine, so this line was not taken. */
  halted?: { line: string; stepInto: boolean };
}

interface ConsoleState {
  core: number;
  reply: Reply | null;
  /** The ids of the calls that had to wait. Each stays until the line after its end. */
  blocked: number[];
}

export const useConsole = create<ConsoleState>(() => ({ core: 0, reply: null, blocked: [] }));

/** The chosen core, or the last one if a new machine has fewer. */
export function coreFor(chosen: number, cores: number): number {
  return Math.min(chosen, cores - 1);
}

function remember(line: string): void {
  usePreferences.setState(({ history }) => ({
    history: [...history.filter((each) => each !== line), line].slice(-HISTORY_LENGTH),
  }));
}

/** The result of a call that has ended. A handle without a name is given as a number too. */
export function replyTo({ kernel }: Recording, call: Call): Reply | null {
  if (call.error) return { text: `${call.error}: ${whyFailed(call)}`, failed: true };
  if (!kernel) return null;
  const value = BigInt(call.value ?? 0);
  const isHandle = value > 0n && ["node", "lock_handle"].includes(specOf(call)?.returns ?? "");
  const number = isHandle && !call.name ? `${formatAddress(value)}, ` : "";
  return { text: `= ${number}${formatResult(kernel, call)}`, failed: false, stale: call.stale };
}

function describe(recording: Recording, reply: CallReply, core: number): Reply | null {
  if (reply.error === "EBUSY") {
    const waitsFor = recording.status.held.find((each) => each.core === core)?.waits_for;
    const isStuck = waitsFor && waitsFor.kind !== "shootdown";
    const more = isStuck ? " That call is waiting, so pick another core." : "";
    return { text: `EBUSY: ${whyFailed(reply)}${more}`, failed: true, busy: !isStuck };
  }
  if (reply.error) return { text: `${reply.error}: ${whyFailed(reply)}`, failed: true };
  if (!reply.value) return null;
  const [call, value] = [recording.calls.at(reply.call ?? -1), BigInt(reply.value)];
  if (call) return replyTo(recording, call);
  const decimal = formatCount(BigInt.asIntN(64, value));
  return { text: `= ${formatAddress(value)} = ${decimal}`, failed: false };
}

/** Runs a line, or with `stepInto` holds it at its start. Says whether the machine took it. */
export async function submit(line: string, stepInto: boolean): Promise<boolean> {
  let taken = false;
  pause();
  remember(line);
  await enqueue(async (recording) => {
    const core = coreFor(useConsole.getState().core, recording.status.config.cores);
    const underWay = useConsole
      .getState()
      .blocked.filter((id) => recording.calls.at(id)?.end === null);
    let reply: CallReply;
    try {
      reply = await recording.api.call(line, core, stepInto);
    } catch (error) {
      if (hasStatus(error, 409) && isHalted(recording.status)) {
        const text = whyHalted(recording.status);
        return useConsole.setState({ reply: { text, failed: true, halted: { line, stepInto } } });
      }
      const column = error instanceof ApiError ? error.column : null;
      return useConsole.setState({ reply: { text: messageOf(error), failed: true, column } });
    }
    taken = reply.error !== "EBUSY";
    adoptStatus(recording, await recording.api.status());
    if (taken) setPage({ selection: null });
    await moveTo(recording, recording.status.steps);
    const blocked = [...underWay];
    if (reply.waits_for && reply.pending !== undefined) blocked.push(reply.pending);
    useConsole.setState({ reply: describe(recording, reply, core), blocked });
    // With several calls under way, who moves first is for the user to say.
    const isAlone = recording.status.held.length === 1 && !isHalted(recording.status);
    if (stepInto && reply.pending !== undefined && isAlone) void stepForward(firstDetail());
  });
  return taken;
}

/** Runs lines in turn until one fails. Only the last is stepped into. */
export async function submitAll(lines: string[], stepInto: boolean): Promise<boolean> {
  for (const [index, line] of lines.entries()) {
    const taken = await submit(line, stepInto && index === lines.length - 1);
    if (!taken || useConsole.getState().reply?.failed) return false;
  }
  return true;
}

/** Makes the console's core the one given, and runs lines on it. */
export function submitOn(core: number, lines: string[]): Promise<boolean> {
  useConsole.setState({ core });
  return submitAll(lines, false);
}

/** Stepping into a call must not run all of it. */
function firstDetail() {
  const { detail } = getPage();
  return detail === "call" ? "phase" : detail;
}

export function finishCall(): Promise<void> {
  useConsole.setState({ reply: null });
  return enqueue(async (recording) => {
    const core = coreFor(useConsole.getState().core, recording.status.config.cores);
    adoptStatus(recording, await recording.api.advance("call", core));
    await moveTo(recording, recording.status.steps);
  });
}
