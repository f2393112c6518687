// A task that is solved in the console, or by answering in fields.

import { ListChecks, LoaderCircle, Undo2 } from "lucide-react";
import { useId } from "react";
import type { Answers, Lesson, Task } from "../../api/course";
import type { Status } from "../../api/types";
import { firstBreach } from "../../course/rules";
import { runOf } from "../../store/course";
import { startOver } from "../../store/lessons";
import type { Scene } from "../../store/scene";
import { check, signatureOf, takeBack } from "../../store/tasks";
import { setWork, useWork } from "../../store/work";
import { plural } from "../../text/format";
import { IconButton } from "../../widgets/controls";
import { type Action, Footer, onward, StartOver } from "./Footer";
import { focusConsole } from "./focus";
import { Goals } from "./Goals";
import { HandIn } from "./HandIn";
import { Help } from "./Help";
import { Markdown } from "./Markdown";
import { OwnCalls, ownCallsOf } from "./OwnCalls";
import { BreachWarning, Rules } from "./Rules";
import { Transcript } from "./Transcript";

/** A setup of more lines than this starts folded. */
const SHORT_SETUP = 3;

export interface TaskProps {
  lesson: Lesson;
  task: Task;
  scene: Scene;
  status: Status;
}

interface AsksProps {
  task: Task;
  answers: Answers;
  onChange(answers: Answers): void;
  onEnter(): void;
}

function Asks({ task, answers, onChange, onEnter }: AsksProps) {
  const id = useId();
  return (
    <section className="asks">
      <h3 className="eyebrow">{task.asks.length > 1 ? "Your answers" : "Your answer"}</h3>
      {task.asks.map(({ name, ask }) => (
        <div key={name}>
          <label htmlFor={id + name}>
            <Markdown text={ask} inline />
          </label>
          <input
            id={id + name}
            placeholder="12, 8K or 0x1f"
            autoComplete="off"
            spellCheck={false}
            value={Object.hasOwn(answers, name) ? answers[name] : ""}
            onChange={({ target }) => onChange({ ...answers, [name]: target.value })}
            onKeyDown={({ key }) => key === "Enter" && onEnter()}
          />
        </div>
      ))}
    </section>
  );
}

export function TaskPart({ lesson, task, scene, status }: TaskProps) {
  const name = { lesson: lesson.name, task: task.id };
  const work = useWork(name);
  const setup = runOf(scene.recording, status);
  const calls = ownCallsOf(scene.recording);
  const breach = firstBreach(task, calls);
  const last = calls.at(-1);
  const attempt = { machine: status.id, answers: work.answers ?? task.answers };
  const result = work.result === undefined ? task.best : work.result;
  const isStale = !!work.result && work.checked !== signatureOf(attempt, status);

  const checking: Action = work.isChecking
    ? { icon: LoaderCircle, text: "Checking", isBusy: true, run: () => {} }
    : { icon: ListChecks, text: "Check", run: () => check(name, attempt) };
  const isSolved = result?.is_passed && !isStale && !work.isChecking;
  const next = onward(lesson, task.id);

  async function begin(): Promise<void> {
    if (await startOver(lesson.name, task.id)) setWork(name, { result: null, refusal: undefined });
  }

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <div className="lesson-body" tabIndex={0}>
        <section>
          <h3 className="task-title">{task.title}</h3>
          <Markdown text={task.prompt} />
        </section>
        <Rules task={task} calls={calls} names={status.names} />
        {setup.total > 0 && (
          <details open={setup.total <= SHORT_SETUP}>
            <summary className="eyebrow">Already run: {plural(setup.total, "line")}</summary>
            <Transcript scene={scene} run={setup} label="Lines that have run" />
          </details>
        )}
        {(task.allow !== null || last) && (
          <OwnCalls scene={scene} calls={calls} faulty={breach?.call.id}>
            {last && (
              <IconButton
                icon={Undo2}
                className="quiet small"
                text="Undo"
                label="Undo your last call"
                onClick={() => takeBack(last).then(focusConsole)}
              />
            )}
          </OwnCalls>
        )}
        {task.asks.length > 0 && (
          <Asks
            task={task}
            answers={attempt.answers}
            onChange={(answers) => setWork(name, { answers })}
            onEnter={checking.run}
          />
        )}
        <Goals task={task} work={work} result={result} isStale={isStale} />
        <Help name={name} task={task} work={work} />
        <HandIn lesson={lesson} task={task.id} />
      </div>
      {breach && <BreachWarning task={task} breach={breach} />}
      <Footer main={isSolved ? next : checking}>
        <StartOver onClick={begin} />
        <span className="to-right" />
        <button
          type="button"
          className="button quiet"
          onClick={() => (isSolved ? checking : next).run()}
        >
          {isSolved ? "Check again" : next.text}
        </button>
      </Footer>
    </>
  );
}
