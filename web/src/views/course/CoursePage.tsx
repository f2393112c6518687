// All lessons with their progress, and where to go on. Loaded on demand.

import { group, sum } from "d3-array";
import { ArrowRight, TriangleAlert } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Course, Entry } from "../../api/course";
import { labelOf, lessonToContinue } from "../../course/progress";
import { readCourse, useCourse } from "../../store/course";
import { openLesson } from "../../store/lessons";
import { useVisits } from "../../store/visits";
import { plural } from "../../text/format";
import { Message } from "../../widgets/Message";
import { LessonCard } from "./LessonCard";
import { StudentForm } from "./StudentForm";
import "../../styles/course.css";

function Continue({ lessons }: { lessons: Entry[] }) {
  const last = useVisits(({ visits }) => visits[0]?.lesson);
  const next = lessonToContinue(lessons, last);
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => button.current?.focus({ preventScroll: true }), []);
  const done = lessons.filter(({ state }) => state === "done").length;
  const [earned, points] = [
    sum(lessons, (each) => each.earned),
    sum(lessons, (each) => each.points),
  ];
  const verb = next?.state === "new" && next.name !== last ? "Start" : "Continue";
  return (
    <section className="course-next" aria-label="Where to go on">
      <div>
        <p className="eyebrow">{next ? `Next up: ${labelOf(next)}` : "Well done"}</p>
        <h3>{next?.title ?? "You have solved every task"}</h3>
        <p>{next?.summary}</p>
      </div>
      {next && (
        <button
          ref={button}
          type="button"
          className="button large primary"
          onClick={() => openLesson(next.name)}
        >
          {verb} <ArrowRight aria-hidden />
        </button>
      )}
      <div className="course-total">
        <progress aria-label="Points earned" max={points || 1} value={earned} />
        <span>
          {done} of {lessons.length} done · {earned} of {plural(points, "point")}
        </span>
      </div>
    </section>
  );
}

function Problems({ problems }: { problems: string[] }) {
  return (
    <section className="course-problems">
      <h3>
        <TriangleAlert aria-hidden /> {plural(problems.length, "file")} of this course cannot be
        read
      </h3>
      <ul>
        {problems.map((problem) => (
          <li key={problem}>
            <Message text={problem} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function Contents({ course }: { course: Course }) {
  const { lessons, problems } = course;
  return (
    <>
      <div className="course-top">
        {lessons.length > 0 && <Continue lessons={lessons} />}
        <StudentForm course={course} />
      </div>
      {problems.length > 0 && <Problems problems={problems} />}
      {lessons.length === 0 && <p className="empty">This server has no lessons.</p>}
      {[...group(lessons, (each) => each.group)].map(([name, members]) => (
        <section key={name} className="course-group">
          <h3>{name}</h3>
          <ul>
            {members.map((entry) => (
              <LessonCard key={entry.name} entry={entry} />
            ))}
          </ul>
        </section>
      ))}
    </>
  );
}

export default function CoursePage() {
  const course = useCourse((state) => state.course);
  const problem = useCourse((state) => state.problem);
  useEffect(() => void readCourse(), []);
  return (
    <div className="course">
      <div>
        <h2>Virtual memory, on a real kernel</h2>
        <p className="course-lede">
          In each lesson you predict what the kernel will do, watch it do it, and then solve a task
          of your own. Your progress is saved as you go.
        </p>
        {problem && (
          <p className="failed" role="alert">
            {problem}{" "}
            <button type="button" className="link" onClick={readCourse}>
              Try again
            </button>
          </p>
        )}
        {course && <Contents course={course} />}
      </div>
    </div>
  );
}
