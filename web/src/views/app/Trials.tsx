// The running application's functions and hooks, each as a line that is ready to run.

import { CornerDownLeft, Footprints, ListEnd, Play } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import type { Application } from "../../api/types";
import { functionOf, suggestionsFor } from "../../application/suggestions";
import { type Reply, submit, useConsole } from "../../store/console";
import { leaveLive, startWorkload } from "../../store/live";
import { setPage } from "../../store/store";
import { classes, IconButton } from "../../widgets/controls";
import { Message } from "../../widgets/Message";
import type { CallSpec } from "../../wire/schema";

const WORKLOAD_COUNT = 1000;

/** What was typed over each suggestion. It outlasts a rebuild. */
const useTyped = create<Record<string, string>>(() => ({}));

interface TrialProps {
  suggestion: string;
  functions: Record<string, CallSpec>;
  reply: Reply | null | undefined;
  run(stepInto: boolean): void;
}

function Trial({ suggestion, functions, reply, run }: TrialProps) {
  const line = useTyped((typed) => typed[suggestion] ?? suggestion);
  const name = functionOf(line);
  const spec = Object.hasOwn(functions, name) ? functions[name] : undefined;
  return (
    <li className="trial">
      <input
        aria-label={`Line that calls ${functionOf(suggestion)}`}
        autoComplete="off"
        spellCheck={false}
        value={line}
        onChange={({ target }) => useTyped.setState({ [suggestion]: target.value })}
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
            <code>
              {name}({spec.params.map((param) => param.name).join(", ")})
            </code>{" "}
            {spec.about}
          </span>
        )}
      </p>
    </li>
  );
}

export function Trials({ application, source }: { application: Application; source: string }) {
  const { functions, hooks } = application;
  const suggestions = suggestionsFor(application, source);
  const [replies, setReplies] = useState<Record<number, Reply | null>>({});

  /** Says whether it went well. */
  async function run(index: number, stepInto: boolean): Promise<boolean> {
    const suggestion = suggestions[index] ?? "";
    // Compare and Live show no steps.
    leaveLive(() => setPage({ tool: null }));
    await submit(useTyped.getState()[suggestion]?.trim() || suggestion, stepInto);
    const { reply } = useConsole.getState();
    setReplies((before) => ({ ...before, [index]: reply }));
    return !reply?.failed;
  }

  async function runAll(): Promise<void> {
    setReplies({});
    for (const index of suggestions.keys()) if (!(await run(index, false))) return;
  }

  return (
    <>
      <ul className="trials">
        {suggestions.map((suggestion, index) => (
          <Trial
            key={index}
            suggestion={suggestion}
            functions={functions}
            reply={replies[index]}
            run={(stepInto) => void run(index, stepInto)}
          />
        ))}
      </ul>
      <div className="trials-foot">
        <p className="muted">
          {hooks.length > 0 && `The kernel calls its ${hooks.join(", ")}. `}
          {hooks.length + suggestions.length === 0
            ? "There is nothing to call. Write a function that is not static, or a hook."
            : "The console takes these lines, and any other."}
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
        {suggestions.length > 1 && (
          <IconButton
            icon={ListEnd}
            className="small"
            text="Run all"
            label="Run all these lines in turn, until one fails"
            onClick={runAll}
          />
        )}
      </div>
    </>
  );
}
