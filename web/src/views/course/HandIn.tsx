import { Download } from "lucide-react";
import type { Lesson } from "../../api/course";
import { useCourse } from "../../store/course";
import { showCourse } from "../../store/lessons";
import { downloadSubmission } from "../../store/tasks";
import { plural } from "../../text/format";

/** Closes a lesson's last task, once there is something to hand in. */
export function HandIn({ lesson, task }: { lesson: Lesson; task: string }) {
  const student = useCourse(({ course }) => course?.student);
  const { tasks, earned, points } = lesson;
  if (tasks.at(-1)?.id !== task || !tasks.some(({ best }) => best)) return null;
  return (
    <section className="hand-in">
      <h3>
        {earned} of {plural(points, "point")} in this {lesson.is_lab ? "lab" : "lesson"}
      </h3>
      {student ? (
        <p className="muted">
          One file holds your best attempt at each task, as <strong>{student}</strong>.
        </p>
      ) : (
        <p className="muted">
          Homework counts only with your own numbers, so{" "}
          <button type="button" className="link" onClick={showCourse}>
            enter your student id
          </button>{" "}
          before you solve it.
        </p>
      )}
      <button type="button" className="button" onClick={() => downloadSubmission(lesson.name)}>
        <Download aria-hidden /> Download submission
      </button>
    </section>
  );
}
