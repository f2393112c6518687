// Hints one at a time, and the model solution.

import { BookOpenCheck, Lightbulb } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import type { Solution, Task } from "../../api/course";
import { showSolution } from "../../store/tasks";
import { setWork, type TaskName, type Work } from "../../store/work";
import { CallRow } from "../program/CallRow";
import { Markdown } from "./Markdown";
import { reveal } from "./scrolling";

function ModelSolution({ task, solution }: { task: Task; solution: Solution }) {
  const { lines, schedule, answers, source, explain } = solution;
  return (
    <div className="hint solution">
      <h4>
        <BookOpenCheck aria-hidden /> A model solution
      </h4>
      {lines.length > 0 && (
        <ol className="transcript" aria-label="Its calls">
          {[...lines.entries()].map(([index, line]) => (
            <CallRow key={index} core={line.core} text={line.do} state="done" />
          ))}
        </ol>
      )}
      {schedule.length > 0 && <p>Move the cores in this order: {schedule.join("; ")}.</p>}
      {task.asks
        .filter(({ name }) => Object.hasOwn(answers, name))
        .map(({ name, ask }) => (
          <div key={name}>
            <Markdown text={ask} inline /> <strong>{answers[name]}</strong>
          </div>
        ))}
      {source !== null && <p>Its code is above the editor, under “Model solution”.</p>}
      {explain && <Markdown text={explain} />}
    </div>
  );
}

export function Help({ name, task, work }: { name: TaskName; task: Task; work: Work }) {
  const { hints: shown = 0, solution } = work;
  const list = useRef<HTMLDivElement>(null);
  const count = shown + (solution ? 1 : 0);
  const seen = useRef(count);
  useLayoutEffect(() => {
    const latest = list.current?.lastElementChild;
    if (count > seen.current) reveal(latest, list.current?.parentElement);
    seen.current = count;
  }, [count]);
  const hasHint = shown < task.hints.length;
  if (task.hints.length === 0 && !task.has_solution) return null;
  // A button that has done its work stays, so that the keyboard does not lose its place.
  return (
    <section className="lesson-help" aria-label="Help">
      <div ref={list} aria-live="polite">
        {[...task.hints.slice(0, shown).entries()].map(([index, hint]) => (
          <div key={index} className="hint">
            <h4>
              <Lightbulb aria-hidden /> Hint {index + 1}
            </h4>
            <Markdown text={hint} />
          </div>
        ))}
        {solution && <ModelSolution task={task} solution={solution} />}
      </div>
      <div className="button-row">
        {task.hints.length > 0 && (
          <button
            type="button"
            className="button"
            aria-disabled={!hasHint}
            onClick={() => hasHint && setWork(name, { hints: shown + 1 })}
          >
            <Lightbulb aria-hidden />
            {hasHint ? `Hint ${shown + 1} of ${task.hints.length}` : "No more hints"}
          </button>
        )}
        {task.has_solution && (
          <button
            type="button"
            className="button quiet"
            onClick={() => (solution ? setWork(name, { solution: undefined }) : showSolution(name))}
          >
            {solution ? "Hide the solution" : "Show the solution"}
          </button>
        )}
      </div>
    </section>
  );
}
