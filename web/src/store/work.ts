// What a student has typed and asked for in each task, and the saving of a lab's draft.

import { create } from "zustand";
import type { Compilation } from "../api/builds";
import { messageOf } from "../api/client";
import { type Answers, type Lab, lessonApi, type Result, type Solution } from "../api/course";

const SAVE_PAUSE_MS = 500;
const RETRY_MS = 3000;

export interface TaskName {
  lesson: string;
  task: string;
}

/** A key that is absent means what the server has saved. */
export interface Work {
  answers?: Answers;
  source?: string;
  /** Why the draft is not on the server, or "" while it is on its way. */
  unsaved?: string;
  isChecking?: boolean;
  /** Of the latest check, with the work that it was about. */
  result?: Result | null;
  checked?: string;
  /** Why the server would not check. */
  refusal?: string;
  compilation?: Pick<Compilation, "output" | "diagnostics">;
  hints?: number;
  solution?: Solution;
}

const NOTHING: Work = {};
const useWorks = create<Record<string, Work>>(() => ({}));
const keyOf = ({ lesson, task }: TaskName) => JSON.stringify([lesson, task]);

export const useWork = (name: TaskName) => useWorks((works) => works[keyOf(name)] ?? NOTHING);
export const getWork = (name: TaskName) => useWorks.getState()[keyOf(name)] ?? NOTHING;

export function setWork(name: TaskName, update: Work): void {
  useWorks.setState({ [keyOf(name)]: { ...getWork(name), ...update } });
}

export function sourceOf({ draft, starter }: Lab, { source }: Work): string {
  return source ?? draft ?? starter;
}

const waiting = new Map<string, TaskName>();
let timer: number | undefined;
let saving = Promise.resolve();

export function forgetWork(lesson?: string): void {
  const isKept = (key: string) => lesson !== undefined && JSON.parse(key)[0] !== lesson;
  for (const key of waiting.keys()) if (!isKept(key)) waiting.delete(key);
  const kept = Object.entries(useWorks.getState()).filter(([key]) => isKept(key));
  useWorks.setState(Object.fromEntries(kept), true);
}

function saveIn(milliseconds: number): void {
  clearTimeout(timer);
  timer = window.setTimeout(saveDrafts, milliseconds);
}

async function save(name: TaskName): Promise<void> {
  const { source = "" } = getWork(name);
  try {
    await lessonApi(name.lesson).task(name.task).saveDraft(source);
    if (getWork(name).source !== source) return;
    waiting.delete(keyOf(name));
    setWork(name, { unsaved: undefined });
  } catch (error) {
    setWork(name, { unsaved: messageOf(error) });
    saveIn(RETRY_MS);
  }
}

/** One save follows another, so that an older text never lands last. */
export function saveDrafts(): Promise<void> {
  saving = saving.then(async () => {
    for (const name of [...waiting.values()]) await save(name);
  });
  return saving;
}

function warnOfUnsaved(event: BeforeUnloadEvent): void {
  if (waiting.size === 0) return;
  void saveDrafts();
  event.preventDefault();
}

export function editDraft(name: TaskName, source: string): void {
  setWork(name, { source, unsaved: getWork(name).unsaved ?? "" });
  waiting.set(keyOf(name), name);
  saveIn(SAVE_PAUSE_MS);
  window.addEventListener("beforeunload", warnOfUnsaved);
}
