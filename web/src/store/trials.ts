// Running the lines that are suggested for an application, as the user has changed them.

import { create } from "zustand";
import { type Reply, submit, useConsole } from "./console";
import { leaveLive } from "./live";
import { setPage, usePage } from "./store";

interface Trials {
  /** What was typed over each suggestion. It outlasts a rebuild. */
  typed: Record<string, string>;
  /** On the machine that is shown, by the suggestion's place. */
  replies: Record<number, Reply | null>;
}

export const useTrials = create<Trials>(() => ({ typed: {}, replies: {} }));

usePage.subscribe(({ recording }, before) => {
  if (recording !== before.recording) useTrials.setState({ replies: {} });
});

export function typeOver(suggestion: string, line: string): void {
  useTrials.setState(({ typed }) => ({ typed: { ...typed, [suggestion]: line } }));
}

/** Says whether it went well. */
export async function runTrial(suggestion: string, place: number, stepInto = false) {
  // Compare and Live show no steps.
  leaveLive(() => setPage({ tool: null }));
  await submit(useTrials.getState().typed[suggestion]?.trim() || suggestion, stepInto);
  const { reply } = useConsole.getState();
  useTrials.setState(({ replies }) => ({ replies: { ...replies, [place]: reply } }));
  return !reply?.failed;
}

export async function runAllTrials(suggestions: string[]): Promise<void> {
  useTrials.setState({ replies: {} });
  for (const [place, suggestion] of suggestions.entries())
    if (!(await runTrial(suggestion, place))) return;
}
