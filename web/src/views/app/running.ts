// The application that the shown machine runs, and where in it the picture stands.

import { useShallow } from "zustand/react/shallow";
import { isOwnFile } from "../../api/application";
import type { Application } from "../../api/types";
import { suggestionsFor } from "../../application/suggestions";
import { type PageState, usePage } from "../../store/store";
import { hasEnded } from "../../trace/moment";
import type { Reached } from "../../widgets/code/reached";
import { useSourceFile } from "../step/sourceFiles";

export interface Running {
  application: Application;
  source: string;
  /** Lines with which to try it. */
  suggestions: string[];
}

export function useRunning(): Running | null {
  const application = usePage(({ status }) => status?.application);
  const { file } = useSourceFile(application?.name ?? null);
  if (!application || !file) return null;
  return { application, source: file.text, suggestions: suggestionsFor(application, file.text) };
}

function reachedIn({ scene }: PageState): Reached | null {
  if (!scene) return null;
  const { halt, position, moment } = scene;
  if (halt?.file && halt.line && isOwnFile(halt.file)) return { line: halt.line, isThere: true };
  const step = moment.past.findLast(({ file }) => isOwnFile(file));
  if (!step || !moment.call || hasEnded(moment.call, position)) return null;
  return { line: step.line, isThere: !halt && moment.span.includes(step) };
}

export function useReached(): Reached | null {
  return usePage(useShallow(reachedIn));
}

function crashIn({ status, scene }: PageState) {
  const { file, line, message } = status?.failure ?? {};
  if (!file || !line || !isOwnFile(file) || scene?.position !== status?.steps) return null;
  // The banner has the whole message, with the place and the ways on.
  const cause = message?.split(`${file}:${line}: `).at(-1)?.split(" Continue from")[0];
  return { line, message: `Crashed here: ${cause}` };
}

/** Only while the picture shows the machine's end. */
export function useCrash(): { line: number; message: string } | null {
  return usePage(useShallow(crashIn));
}
