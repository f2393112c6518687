// Sends the console's lines to the machine.

import { create } from "zustand";
import { ApiError, messageOf } from "../api/client";
import type { CallReply } from "../api/types";
import { formatAddress, formatCount } from "../text/format";
import { formatResult } from "../text/values";
import type { Recording } from "../trace/recording";
import { ERRORS } from "../wire/schema";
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
}

export const useConsole = create<{ core: number; reply: Reply | null }>(() => ({
  core: 0,
  reply: null,
}));

/** The chosen core, or the last one if a new machine has fewer. */
export function coreFor(chosen: number, cores: number): number {
  return Math.min(chosen, cores - 1);
}

function remember(line: string): void {
  usePreferences.setState(({ history }) => ({
    history: [...history.filter((each) => each !== line), line].slice(-HISTORY_LENGTH),
  }));
}

function describe({ calls, kernel }: Recording, reply: CallReply): Reply | null {
  if (reply.waits_for) return { text: `It waits for ${reply.waits_for.text}.`, failed: false };
  if (reply.error) {
    const text = `${reply.error}: ${ERRORS[reply.error]?.about ?? "the call failed."}`;
    return { text, failed: true, busy: reply.error === "EBUSY" };
  }
  if (!reply.value) return null;
  const [call, value] = [calls.at(reply.call ?? -1), BigInt(reply.value)];
  if (call && kernel) return { text: `= ${formatResult(kernel, call)}`, failed: false };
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
    let reply: CallReply;
    try {
      reply = await recording.api.call(line, core, stepInto);
    } catch (error) {
      const column = error instanceof ApiError ? error.column : null;
      return useConsole.setState({ reply: { text: messageOf(error), failed: true, column } });
    }
    taken = reply.error !== "EBUSY";
    adoptStatus(recording, await recording.api.status());
    if (taken) setPage({ selection: null });
    await moveTo(recording, recording.status.steps);
    useConsole.setState({ reply: describe(recording, reply) });
    if (stepInto && reply.pending !== undefined) void stepForward(firstDetail());
  });
  return taken;
}

/** Stepping into a call must not run all of it. */
function firstDetail() {
  const { detail } = getPage();
  return detail === "call" ? "phase" : detail;
}

export function finishCall(): Promise<void> {
  useConsole.setState({ reply: null });
  return enqueue(async (recording) => {
    adoptStatus(recording, await recording.api.advance("call"));
    await moveTo(recording, recording.status.steps);
  });
}
