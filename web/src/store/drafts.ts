// The scenario in the editor: what the server says about it, and running it.

import { create } from "zustand";
import { authoringApi, type Review } from "../api/authoring";
import { messageOf } from "../api/client";
import { createShelf } from "../files/shelf";
import { NEW_SCENARIO } from "../scenario/templates";
import { closeBench, EXTENSIONS, openBench, type ScenarioStart } from "./bench";
import { partOf, readCourse } from "./course";
import { openFile } from "./machines";
import { getPage, inform, setPage } from "./store";
import { dropVisits } from "./visits";
import { forgetWork, saveDrafts } from "./work";

export const shelf = createShelf({
  kind: "scenario",
  extensions: EXTENSIONS.scenario,
  template: NEW_SCENARIO,
});

export interface Verdict extends Review {
  /** The text that it is about. */
  source: string;
  isRehearsal: boolean;
}

interface Drafts {
  verdict: Verdict | null;
  /** Why the server gave none. */
  trouble: string | null;
  isRehearsing: boolean;
}

export const useDrafts = create<Drafts>(() => ({
  verdict: null,
  trouble: null,
  isRehearsing: false,
}));

async function review(source: string, isRehearsal: boolean): Promise<void> {
  try {
    const found = await (isRehearsal ? authoringApi.rehearse : authoringApi.check)(source);
    const isKnown = !isRehearsal && useDrafts.getState().verdict?.source === source;
    if (source !== shelf.open?.source) return;
    useDrafts.setState({ trouble: null });
    if (!isKnown) useDrafts.setState({ verdict: { ...found, source, isRehearsal } });
  } catch (error) {
    useDrafts.setState({ trouble: messageOf(error) });
  }
}

let checking = Promise.resolve();

/** One at a time, since a text with many repeats takes a while. */
export function check(): Promise<void> {
  checking = checking.then(async () => {
    const { verdict, trouble } = useDrafts.getState();
    const source = shelf.open?.source;
    if (source !== undefined && (trouble || source !== verdict?.source))
      await review(source, false);
  });
  return checking;
}

export async function rehearse(): Promise<void> {
  if (!shelf.open || useDrafts.getState().isRehearsing) return;
  useDrafts.setState({ isRehearsing: true, trouble: null });
  await review(shelf.open.source, true);
  useDrafts.setState({ isRehearsing: false });
}

/** Gives the line of the mistake, if the text cannot be read. */
export async function run(): Promise<number | null> {
  await check();
  const { open } = shelf;
  const { verdict } = useDrafts.getState();
  if (verdict && verdict.source === open?.source && !verdict.outline)
    return verdict.problems[0]?.line ?? null;
  await saveDrafts();
  if (open && (await openFile(new File([open.source], open.name)))) await showAsLesson();
  return null;
}

/** A lesson needs the whole page, and no machine of its former text. */
async function showAsLesson(): Promise<void> {
  const name = partOf(getPage().status)?.name;
  if (name === undefined) return;
  closeBench();
  forgetWork(name);
  inform("This is the lesson as a student sees it.", {
    label: "Back to the editor",
    run: backToEditor,
  });
  await Promise.all([dropVisits(({ lesson }) => lesson === name), readCourse()]);
}

function backToEditor(): void {
  setPage({ notice: null });
  openBench("scenario");
}

export async function startFrom(what: ScenarioStart): Promise<void> {
  const machine = getPage().status?.id;
  if (!machine) return;
  try {
    const file = await authoringApi[what](machine);
    // Calls are work that goes with their machine, so their text is saved at once.
    if (what === "calls") shelf.add(file);
    else shelf.openExample(file);
  } catch (error) {
    shelf.fallBackOn([]);
    shelf.complain(messageOf(error));
  }
}
