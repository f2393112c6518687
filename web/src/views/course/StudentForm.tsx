import { type FormEvent, useState } from "react";
import { messageOf } from "../../api/client";
import type { Course } from "../../api/course";
import { setStudent } from "../../store/lessons";
import { Message } from "../../widgets/Message";

export function StudentForm({ course }: { course: Course }) {
  const [typed, setTyped] = useState<string | null>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const { student, student_is_fixed } = course;
  const isChanged = typed !== null && typed.trim() !== (student ?? "");

  async function save(event: FormEvent): Promise<void> {
    event.preventDefault();
    if (!isChanged) return;
    try {
      await setStudent(typed.trim());
      setTyped(null);
      setProblem(null);
    } catch (error) {
      setProblem(messageOf(error));
    }
  }

  return (
    <form className="course-student" onSubmit={save}>
      <label className="eyebrow" htmlFor="student">
        Your student id
      </label>
      <div>
        <input
          id="student"
          aria-describedby="student-about"
          placeholder="None: practise with sample numbers"
          autoComplete="off"
          spellCheck={false}
          readOnly={student_is_fixed}
          value={typed ?? student ?? ""}
          onChange={({ target }) => setTyped(target.value)}
        />
        {!student_is_fixed && (
          <button
            type="submit"
            className={isChanged ? "button primary" : "button"}
            aria-disabled={!isChanged}
          >
            {student && !isChanged ? "Saved" : "Save"}
          </button>
        )}
      </div>
      {problem && (
        <p className="failed" role="alert">
          <Message text={problem} />
        </p>
      )}
      <p id="student-about" className="muted">
        It decides the numbers in your tasks.{" "}
        {student_is_fixed
          ? "This server has set it for you."
          : "For homework, enter it before you start, as your instructor has it. Each id has its own progress."}
      </p>
    </form>
  );
}
