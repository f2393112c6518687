// What a task allows, and the warning when a call has broken that.

import { Check, TriangleAlert } from "lucide-react";
import type { Task } from "../../api/course";
import type { Call } from "../../api/types";
import { type Breach, countedCalls } from "../../course/rules";
import { takeBack } from "../../store/tasks";
import { plural } from "../../text/format";
import { Tip } from "../../widgets/Tip";
import { focusConsole } from "./focus";

interface RulesProps {
  task: Task;
  calls: Call[];
  names: Record<string, string>;
}

export function Rules({ task, calls, names }: RulesProps) {
  const { allow, always_allowed, most_calls } = task;
  if (allow === null)
    return <p className="muted">Make any calls you like: only your answers are judged.</p>;
  const used = countedCalls(task, calls).length;
  return (
    <dl className="rules">
      <dt>You may call</dt>
      <dd>
        {allow.map((call) => (
          <code key={call}>{call === "raw_store" ? "store into the linear map" : call}</code>
        ))}
        <Tip text={`Always allowed, and never counted: ${always_allowed.join(", ")}.`}>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the list must open by keyboard */}
          <span className="term muted" tabIndex={0}>
            and calls that only look
          </span>
        </Tip>
      </dd>
      {most_calls !== null && (
        <>
          <dt>At most</dt>
          <dd>
            {plural(most_calls, "call")}
            <span className={used > most_calls ? "failed" : "muted"}>({used} used)</span>
          </dd>
        </>
      )}
      {task.names.length > 0 && (
        <>
          <dt>Give a value to</dt>
          <dd>
            {task.names.map((name) => (
              <code key={name}>
                {name}
                {Object.hasOwn(names, name) && <Check role="img" aria-label="has one" />}
              </code>
            ))}
            {!task.names.every((name) => Object.hasOwn(names, name)) && (
              <span className="muted">as in {task.names[0]} = …</span>
            )}
          </dd>
        </>
      )}
    </dl>
  );
}

export function BreachWarning({ task, breach }: { task: Task; breach: Breach }) {
  const { kind, call } = breach;
  return (
    <div className="breach" role="alert">
      <TriangleAlert aria-hidden />
      <p>
        {kind === "forbidden" ? (
          <>
            <code>{call.function}</code> is not allowed in this task.
          </>
        ) : (
          `This task allows only ${plural(task.most_calls ?? 0, "call")}.`
        )}{" "}
        Look around if you like, but this attempt earns no points.
      </p>
      <button type="button" className="button" onClick={() => takeBack(call).then(focusConsole)}>
        Go back
      </button>
    </div>
  );
}
