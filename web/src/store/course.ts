// The course, and the lesson of the machine that is shown. Only this much is loaded with the page.

import { create } from "zustand";
import { hasStatus, messageOf } from "../api/client";
import { type Course, courseApi, type Lesson, lessonApi } from "../api/course";
import type { Status } from "../api/types";
import { duePrediction, type Run } from "../course/run";
import type { Recording } from "../trace/recording";
import { useArrangement } from "./arrangement";
import { closeBench, useBench } from "./bench";
import { getPage, setPage, usePage } from "./store";

interface CourseState {
  course: Course | null;
  /** Why the course could not be read. */
  problem: string | null;
  /** The latest ones that were read, by name. Null if the server has none of that name. */
  lessons: ReadonlyMap<string, Lesson | null>;
  /** Grows whenever the prediction that is due should take the keyboard. */
  summons: number;
}

export const useCourse = create<CourseState>(() => ({
  course: null,
  problem: null,
  lessons: new Map(),
  summons: 0,
}));

/** The lesson and task that a machine belongs to. */
export function partOf(status: Status | null) {
  return status?.program?.lesson ?? null;
}

/** Undefined while it is being read, and null if the machine is a plain one. */
export function useLesson(): Lesson | null | undefined {
  const name = usePage(({ status }) => partOf(status)?.name);
  return useCourse(({ lessons }) => (name === undefined ? null : lessons.get(name)));
}

/** The lab that the machine belongs to. */
export function useLab() {
  const id = usePage(({ status }) => partOf(status)?.task);
  const lesson = useLesson();
  const task = lesson?.tasks.find((each) => each.id === id);
  return lesson && task?.lab
    ? { name: { lesson: lesson.name, task: task.id }, lab: task.lab }
    : null;
}

export function putLesson(name: string, lesson: Lesson | null): void {
  useCourse.setState(({ lessons }) => ({ lessons: new Map(lessons).set(name, lesson) }));
}

export async function readLesson(name: string): Promise<Lesson> {
  const lesson = await lessonApi(name).read();
  putLesson(name, lesson);
  return lesson;
}

export async function readCourse(): Promise<void> {
  try {
    useCourse.setState({ course: await courseApi.read(), problem: null });
  } catch (error) {
    useCourse.setState({ problem: messageOf(error) });
  }
}

/** Reads the lesson of each machine that is shown. Without its lesson, it is a plain scenario. */
export function keepLessonRead(): void {
  usePage.subscribe(({ status }, before) => {
    const name = partOf(status)?.name;
    if (name === undefined || status?.id === before.status?.id) return;
    readLesson(name).catch((error) => {
      if (hasStatus(error, 404) || !useCourse.getState().lessons.get(name)) putLesson(name, null);
      if (!hasStatus(error, 404)) setPage({ notice: { tone: "error", text: messageOf(error) } });
    });
  });
}

export function runOf({ lines }: Recording, status: Status, lesson?: Lesson | null): Run {
  return {
    total: status.program?.lines ?? 0,
    next: status.program?.next ?? 0,
    isInCall: status.held.length > 0,
    lineAt: (index) => lines.at(index),
    predictions: (partOf(status)?.task === null && lesson?.predictions) || [],
  };
}

export function summonPrediction(): void {
  if (useBench.getState().tab === "script") closeBench();
  useCourse.setState(({ summons }) => ({ summons: summons + 1 }));
}

/** Whether the next line must wait for the student's prediction, which then takes the keyboard. */
export function awaitsPrediction(recording: Recording): boolean {
  // A presentation has no pane in which to answer.
  if (useArrangement.getState().present) return false;
  const lesson = useCourse.getState().lessons.get(partOf(recording.status)?.name ?? "");
  const isDue = duePrediction(runOf(recording, recording.status, lesson)) !== undefined;
  if (isDue && recording === getPage().recording) summonPrediction();
  return isDue;
}
