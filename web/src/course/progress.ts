// Where a student goes on.

import type { Entry, Lesson } from "../api/course";

/** The lesson that was last open, unless it is done: then the next one that is not. */
export function lessonToContinue(lessons: Entry[], last: string | undefined): Entry | undefined {
  const from = lessons.findIndex(({ name }) => name === last);
  const isOpen = ({ state }: Entry) => state !== "done";
  const first =
    from < 0 ? lessons.find(({ state }) => state === "started") : lessons.slice(from).find(isOpen);
  return first ?? lessons.find(isOpen);
}

export function hasReading({ description, lines, tasks }: Lesson): boolean {
  return Boolean(description) || lines > 0 || tasks.length === 0;
}

/** The id of the task at which to open a lesson, or null for its reading and run. */
export function partToContinue(lesson: Lesson): string | null {
  const { tasks } = lesson;
  const hasBegun = tasks.some(({ best, lab }) => best || lab?.draft);
  const open = hasBegun ? tasks.find(({ best }) => !best?.is_passed) : undefined;
  return (open ?? (hasReading(lesson) ? undefined : tasks[0]))?.id ?? null;
}

export function labelOf({ is_lab, number }: Pick<Entry, "is_lab" | "number">): string {
  return is_lab ? "Lab" : number === null ? "Lesson" : `Lesson ${number}`;
}
