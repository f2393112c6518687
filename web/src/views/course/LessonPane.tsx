// A lesson in the left pane: its parts, and the one that the machine belongs to. Loaded on demand.

import { BookOpen, Check, ChevronLeft, Download } from "lucide-react";
import { memo, useEffect, useRef } from "react";
import type { Lesson } from "../../api/course";
import type { Status } from "../../api/types";
import { hasReading, labelOf } from "../../course/progress";
import { partOf, readCourse } from "../../store/course";
import { openLesson, showCourse } from "../../store/lessons";
import { follow } from "../../store/pointing";
import type { Scene } from "../../store/scene";
import { downloadSubmission } from "../../store/tasks";
import { classes, IconButton } from "../../widgets/controls";
import { Tip } from "../../widgets/Tip";
import { LabPart } from "./LabPart";
import { Follow } from "./Markdown";
import { RunPart } from "./RunPart";
import { Spotlight } from "./Spotlight";
import { TaskPart } from "./TaskPart";
import "../../styles/lesson.css";
import "../../styles/task.css";

const Head = memo(function Head({ lesson, shown }: { lesson: Lesson; shown: string | null }) {
  const { name, title, tasks, lines, predictions, points, earned } = lesson;
  const reading = {
    id: null,
    text: lines > 0 ? "Read and run" : "Read",
    about: lines > 0 ? "The prose, the predictions and the run" : "The prose",
    isDone: predictions.length > 0 && predictions.every(({ result }) => result),
  };
  const parts = [
    ...(hasReading(lesson) ? [reading] : []),
    ...tasks.map((task, index) => ({
      id: task.id,
      text: task.lab && tasks.length === 1 ? "Code" : `Task ${index + 1}`,
      about: task.title,
      isDone: task.best?.is_passed ?? false,
    })),
  ];
  return (
    <div className="lesson-head">
      <div className="lesson-crumbs">
        <button type="button" className="link" onClick={showCourse}>
          <ChevronLeft aria-hidden /> Course
        </button>
        <span className="eyebrow">{labelOf(lesson)}</span>
        {points > 0 && (
          <>
            <span className="muted to-right">
              {earned} of {points} points
            </span>
            <IconButton
              icon={Download}
              className="quiet small"
              label="Download submission: the one file to hand in"
              onClick={() => downloadSubmission(name)}
            />
          </>
        )}
      </div>
      <h2>{title}</h2>
      <nav className="lesson-parts" aria-label="Parts of the lesson">
        {parts.map(({ id, text, about, isDone }) => (
          <Tip key={id ?? ""} text={about}>
            <button
              type="button"
              className={classes(isDone && "is-done")}
              aria-current={id === shown ? "step" : undefined}
              onClick={() => id !== shown && openLesson(name, id)}
            >
              {isDone ? (
                <Check role="img" aria-label="Done:" />
              ) : (
                id === null && <BookOpen aria-hidden />
              )}
              {text}
            </button>
          </Tip>
        ))}
      </nav>
    </div>
  );
});

export default function LessonPane(props: { lesson: Lesson; scene: Scene; status: Status }) {
  const { lesson, status } = props;
  const pane = useRef<HTMLElement>(null);
  const task = lesson.tasks.find(({ id }) => id === partOf(status)?.task);
  const part = `${lesson.name}/${task?.id ?? ""}`;
  useEffect(() => void readCourse(), []);
  // The button that led here is gone, so the keyboard starts at the new part's text.
  useEffect(() => {
    const isLost = document.activeElement === document.body;
    if (part && isLost) pane.current?.querySelector<HTMLElement>(".lesson-body")?.focus();
  }, [part]);
  return (
    <section ref={pane} className="lesson" aria-label="Lesson">
      <Head lesson={lesson} shown={task?.id ?? null} />
      <Follow value={follow}>
        {!task && <RunPart key={part} {...props} />}
        {task && !task.lab && <TaskPart key={part} {...props} task={task} />}
        {task?.lab && <LabPart key={part} {...props} task={task} lab={task.lab} />}
      </Follow>
      <Spotlight />
    </section>
  );
}
