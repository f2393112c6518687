// A task's goals, or a lab's tests, with what the latest check made of them.

import { Circle, CircleCheck, CircleDashed, CircleX, EyeOff } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import type { Goal, Result, Task } from "../../api/course";
import type { Work } from "../../store/work";
import { plural } from "../../text/format";
import { classes } from "../../widgets/controls";
import { Message } from "../../widgets/Message";
import { Markdown } from "./Markdown";
import { reveal } from "./scrolling";

const MARKS = {
  open: { icon: Circle, label: "Not checked" },
  met: { icon: CircleCheck, label: "Met" },
  deferred: { icon: CircleDashed, label: "Judged when you hand it in" },
  unmet: { icon: CircleX, label: "Not met" },
};

function stateOf(isMet: boolean | null | undefined): keyof typeof MARKS {
  if (isMet === undefined) return "open";
  if (isMet === null) return "deferred";
  return isMet ? "met" : "unmet";
}

function Feedback({ result, best }: { result: Result; best: Result | null }) {
  const { is_passed, earned, points, problem, explanation } = result;
  const score = `${earned} of ${plural(points, "point")}`;
  return (
    <div className={classes("feedback", is_passed && "is-passed")}>
      <h4>{is_passed ? `Solved: ${score}` : `Not yet: ${score}`}</h4>
      {result.goals.some(({ is_met }) => is_met === null) && (
        <p className="muted">The hidden goals are judged when you hand it in.</p>
      )}
      {problem && (
        <p>
          <Message text={problem} />
        </p>
      )}
      {explanation && <Markdown text={explanation} />}
      {best && best.earned > earned && (
        <p className="muted">
          Your best attempt, with {plural(best.earned, "point")}, stays saved.
        </p>
      )}
    </div>
  );
}

interface GoalsProps {
  task: Task;
  work: Work;
  result: Result | null;
  /** The work has changed since the result. */
  isStale: boolean;
  renderAction?(goal: Goal, index: number): ReactNode;
}

export function Goals({ task, work, result, isStale, renderAction }: GoalsProps) {
  const section = useRef<HTMLElement>(null);
  const news = work.refusal ?? work.result;
  const seen = useRef(news);
  useLayoutEffect(() => {
    if (news && news !== seen.current) {
      reveal(section.current);
      reveal(section.current?.lastElementChild);
    }
    seen.current = news;
  }, [news]);
  return (
    <section ref={section}>
      <div className="lesson-subhead">
        <h3 className="eyebrow">{task.lab ? "Tests" : "Goals"}</h3>
        {isStale && <span className="muted">as of the last check</span>}
      </div>
      <ul className="goals">
        {[...task.goals.entries()].map(([index, goal]) => {
          const judged = result?.problem ? undefined : result?.goals[index];
          const state = stateOf(judged?.is_met);
          const { icon: Icon, label } = MARKS[state];
          return (
            <li key={index} className={`is-${state}`}>
              <Icon role="img" aria-label={label} />
              <div>
                <Markdown text={goal.goal} inline />
                {goal.is_hidden && <EyeOff role="img" aria-label="Its details are hidden" />}
                {judged?.reason && (
                  <div className="goal-reason">
                    <Markdown text={judged.reason} />
                  </div>
                )}
              </div>
              <span className="goal-points">
                {goal.points > 0 ? plural(goal.points, "pt") : "required"}
              </span>
              {renderAction?.(goal, index)}
            </li>
          );
        })}
      </ul>
      <div role="status">
        {work.refusal ? (
          <p className="feedback is-refused">
            <Message text={work.refusal} />
          </p>
        ) : (
          result && !isStale && !work.isChecking && <Feedback result={result} best={task.best} />
        )}
      </div>
    </section>
  );
}
