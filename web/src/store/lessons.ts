// Opening a lesson's parts, each on a machine of its own.

import { hasStatus, machineApi } from "../api/client";
import { courseApi, type Lesson, lessonApi, type Start } from "../api/course";
import type { Status } from "../api/types";
import { partToContinue } from "../course/progress";
import { closeBench } from "./bench";
import { partOf, putLesson, readCourse, readLesson, useCourse } from "./course";
import type { Link } from "./link";
import { leaveLive } from "./live";
import { replaceMachine } from "./machines";
import { getPage, setPage } from "./store";
import { dropVisits, useVisits } from "./visits";
import { forgetWork, saveDrafts } from "./work";

export function showCourse(): void {
  closeBench();
  leaveLive(() => setPage({ tool: "course" }));
}

async function keptMachine(lesson: string, task: string | null): Promise<Status | null> {
  const { visits } = useVisits.getState();
  const visit = visits.find((each) => each.lesson === lesson && each.task === task);
  try {
    return visit ? await machineApi(visit.machine).status() : null;
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    return null;
  }
}

function startMachine(lesson: string, task: string | null, start: Start): Promise<Status> {
  const api = lessonApi(lesson);
  return task === null ? api.run() : api.task(task).start(start);
}

function chooseTask(lesson: Lesson, wanted: string | null | undefined): string | null {
  const exists = (id: unknown) => id === null || lesson.tasks.some((task) => task.id === id);
  const last = useVisits.getState().visits.find((visit) => visit.lesson === lesson.name);
  const found = [wanted, lesson.state === "done" ? undefined : last?.task].find(exists);
  return found === undefined ? partToContinue(lesson) : found;
}

/** Opens a task, or with null the run, as it was left. Without `task`, the part to go on with. */
export function openLesson(name: string, task?: string | null, link: Partial<Link> = {}) {
  const place = { ...link };
  async function create(): Promise<Status> {
    await saveDrafts();
    const lesson = await readLesson(name);
    const id = chooseTask(lesson, task);
    if (lesson.tasks.find((each) => each.id === id)?.lab) place.tool ??= "lab";
    closeBench();
    return (await keptMachine(name, id)) ?? startMachine(name, id, { resume: true });
  }
  return replaceMachine("Opening the lesson", create, place);
}

/** Gives the part that is shown a new machine, and stops its former ones. */
export async function restart(label: string, create: () => Promise<Status>): Promise<boolean> {
  const part = partOf(getPage().status);
  const isOpen = await replaceMachine(label, create);
  if (isOpen) await dropVisits(({ lesson, task }) => lesson === part?.name && task === part.task);
  return isOpen;
}

export function startOver(lesson: string, task: string | null): Promise<boolean> {
  return restart("Starting over", () => startMachine(lesson, task, {}));
}

/** Discards the machines and the unsaved work of one lesson, or of all. */
async function discardWork(lesson?: string): Promise<void> {
  const matches = (name: string | undefined) => name !== undefined && name === (lesson ?? name);
  forgetWork(lesson);
  const shown = partOf(getPage().status)?.name;
  if (shown && matches(shown))
    await replaceMachine("Booting a machine", () => lessonApi(shown).run(), { tool: "course" });
  await dropVisits((visit) => matches(visit.lesson));
}

/** Another id draws other numbers, so no machine of the former one is of any use. */
export async function setStudent(student: string): Promise<void> {
  await saveDrafts();
  const before = useCourse.getState().course?.student;
  const course = await courseApi.setStudent(student);
  useCourse.setState({ course });
  if (course.student !== before) await discardWork();
}

export async function forgetProgress(name: string): Promise<void> {
  await saveDrafts();
  putLesson(name, await lessonApi(name).forget());
  await Promise.all([discardWork(name), readCourse()]);
}

export async function removeLesson(name: string): Promise<void> {
  useCourse.setState({ course: await lessonApi(name).remove() });
  putLesson(name, null);
  forgetWork(name);
  await dropVisits((visit) => visit.lesson === name);
}
