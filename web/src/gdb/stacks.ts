// Which parts of the backtraces are of interest.

import { isOwnFile } from "../api/application";
import type { Panel, StackFrame, Thread } from "../api/gdb";

/** The subsystem and its applications. The agent and the platform only lead there. */
export function isSubsystem(file: string | null | undefined): boolean {
  return /^guest\/(vms|apps)\//.test(file ?? "") || isOwnFile(file ?? "");
}

export function isBusy({ core, frames }: Thread): boolean {
  return core !== null && frames.some(({ file }) => isSubsystem(file));
}

/** It sleeps until it is given a call, so there is no next line to step to. */
export function isAsleep(thread: Thread): boolean {
  return !isBusy(thread) && Boolean(thread.frames[0]?.function.includes("halt_until_woken"));
}

export function selectedThread({ threads, thread }: Panel): Thread | undefined {
  return threads.find(({ id }) => id === thread);
}

export function selectedFrame(panel: Panel): StackFrame | undefined {
  return selectedThread(panel)?.frames.find(({ level }) => level === panel.frame);
}

/** Of the selected thread, the frames in the subsystem and the selected one. Of others, the innermost. */
export function tellingFrames({ frames }: Thread, selected: number | null): StackFrame[] {
  const telling = frames.filter(({ file, level }) => isSubsystem(file) || level === selected);
  return selected === null ? telling.slice(0, 1) : telling;
}
