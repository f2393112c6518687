// The running application's functions and hooks, each as a line that is ready to run.

import { CornerDownLeft, Footprints, Play } from "lucide-react";
import { functionOf } from "../../application/suggestions";
import { startWorkload } from "../../store/live";
import { runTrial, typeOver, useTrials } from "../../store/trials";
import { classes, IconButton } from "../../widgets/controls";
import { Message } from "../../widgets/Message";
import type { CallSpec } from "../../wire/schema";
import type { Running } from "./running";

const WORKLOAD_COUNT = 1000;

interface TrialProps {
  suggestion: string;
  place: number;
  functions: Record<string, CallSpec>;
}

function Trial({ suggestion, place, functions }: TrialProps) {
  const line = useTrials(({ typed }) => typed[suggestion] ?? suggestion);
  const reply = useTrials(({ replies }) => replies[place]);
  const name = functionOf(line);
  const spec = Object.hasOwn(functions, name) ? functions[name] : undefined;
  const run = (stepInto: boolean) => void runTrial(suggestion, place, stepInto);
  return (
    <li className="trial">
      <input
        aria-label={`Line that calls ${functionOf(suggestion)}`}
        autoComplete="off"
        spellCheck={false}
        value={line}
        onChange={({ target }) => typeOver(suggestion, target.value)}
        onKeyDown={({ key, shiftKey, currentTarget }) => {
          if (key === "Enter") run(shiftKey);
          // The arrow keys step only outside the field.
          if (key === "Escape" || (key === "Enter" && shiftKey)) currentTarget.blur();
        }}
      />
      <IconButton
        icon={Footprints}
        className="small"
        text="Step into"
        label={`Step into ${name}`}
        keys="Shift Enter"
        onClick={() => run(true)}
      />
      <IconButton
        icon={CornerDownLeft}
        className="small"
        text="Run"
        label={`Run ${name}`}
        keys="Enter"
        onClick={() => run(false)}
      />
      <p>
        {reply && (
          <span className={classes("outcome", reply.failed && "failed")}>
            <Message text={reply.text} />
          </span>
        )}
        {spec && !reply?.failed && (
          <span className="muted">
            {spec.params.length > 0 && (
              <code>({spec.params.map((param) => param.name).join(", ")}) </code>
            )}
            {spec.about}
          </span>
        )}
      </p>
    </li>
  );
}

export function Trials({ application: { functions, hooks }, suggestions }: Running) {
  return (
    <>
      <ul>
        {suggestions.map((suggestion, place) => (
          <Trial key={place} suggestion={suggestion} place={place} functions={functions} />
        ))}
      </ul>
      <div className="trials-foot">
        <p className="muted">
          {hooks.length > 0 && <Message text={`The kernel calls its \`${hooks.join("`, `")}\`.`} />}
          {hooks.length + suggestions.length === 0 &&
            "There is nothing to call. Write a function that is not static, or a hook."}
        </p>
        {hooks.includes("app_workload") && (
          <IconButton
            icon={Play}
            className="small"
            text="Run the workload"
            label="Run the workload on all cores, and watch"
            onClick={() => startWorkload("app", WORKLOAD_COUNT)}
          />
        )}
      </div>
    </>
  );
}
