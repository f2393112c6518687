// The ways into the course from the rest of the page.

import { ArrowRight, GraduationCap } from "lucide-react";
import { memo, useEffect } from "react";
import { labelOf, lessonToContinue } from "../../course/progress";
import { readCourse, useCourse } from "../../store/course";
import { openLesson, showCourse } from "../../store/lessons";
import { setPage, usePage } from "../../store/store";
import { useVisits } from "../../store/visits";
import { IconButton } from "../../widgets/controls";

export function CourseButton() {
  const isOpen = usePage(({ tool }) => tool === "course");
  return (
    <IconButton
      icon={GraduationCap}
      className="course-button"
      text="Course"
      label="Course: lessons with predictions and tasks"
      keys="T"
      pressed={isOpen}
      onClick={isOpen ? () => setPage({ tool: null }) : showCourse}
    />
  );
}

/** Stands below the first example, where every visit begins. */
export const CourseOffer = memo(function CourseOffer() {
  const isFirstExample = usePage(
    ({ status, examples }) => !!status?.program && status.program.title === examples[0]?.title,
  );
  const lessons = useCourse(({ course }) => course?.lessons);
  const last = useVisits(({ visits }) => visits[0]?.lesson);
  useEffect(() => {
    if (isFirstExample) void readCourse();
  }, [isFirstExample]);
  const next = isFirstExample && lessons && lessonToContinue(lessons, last);
  if (!next) return null;
  const isNew = !last && lessons.every(({ state }) => state === "new");
  return (
    <button type="button" className="course-offer" onClick={() => openLesson(next.name)}>
      <span className="eyebrow">{isNew ? "New here? Take the course" : "Continue the course"}</span>
      <strong>
        {labelOf(next)}: {next.title}
      </strong>
      <ArrowRight aria-hidden />
    </button>
  );
});
