// The foot of a lesson, with the one thing to do next.

import { ArrowRight, GraduationCap, type LucideIcon, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import type { Lesson } from "../../api/course";
import { openLesson, showCourse } from "../../store/lessons";
import { IconButton } from "../../widgets/controls";

export interface Action {
  icon: LucideIcon;
  text: string;
  isBusy?: boolean;
  run(): unknown;
}

/** The way on from a task, or with null from the run. */
export function onward({ name, tasks, next }: Lesson, from: string | null): Action {
  const task = tasks[tasks.findIndex(({ id }) => id === from) + 1];
  if (task) {
    const text = from === null ? (task.lab ? "To the code" : "Your turn") : "Next task";
    return { icon: ArrowRight, text, run: () => openLesson(name, task.id) };
  }
  return next
    ? { icon: ArrowRight, text: "Next lesson", run: () => openLesson(next) }
    : { icon: GraduationCap, text: "Back to the course", run: showCourse };
}

export function StartOver({ onClick }: { onClick(): void }) {
  return (
    <IconButton
      icon={RotateCcw}
      className="quiet"
      text="Start over"
      label="Start over on a fresh machine. Points that you have earned stay"
      onClick={onClick}
    />
  );
}

/** One button changes its meaning, so that the keyboard's focus stays on it. */
export function Footer({ main, children }: { main: Action; children?: ReactNode }) {
  const { icon: Icon, text, isBusy, run } = main;
  return (
    <div className="lesson-foot">
      {children}
      <button
        type="button"
        className="button primary lesson-main"
        aria-disabled={isBusy}
        onClick={() => isBusy || run()}
      >
        <Icon aria-hidden className={isBusy ? "spinning" : undefined} /> {text}
      </button>
    </div>
  );
}
