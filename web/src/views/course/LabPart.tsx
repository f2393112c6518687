// A lab beside its editor, or beside the picture of one of its tests.

import { Code, Footprints, ListChecks, LoaderCircle } from "lucide-react";
import type { Goal, Lab } from "../../api/course";
import { runOf } from "../../store/course";
import { canAdvance, runToEnd } from "../../store/navigation";
import { setPage, usePage } from "../../store/store";
import { check, signatureOf, stepTest } from "../../store/tasks";
import { sourceOf, useWork } from "../../store/work";
import { IconButton } from "../../widgets/controls";
import { type Action, Footer, onward } from "./Footer";
import { Goals } from "./Goals";
import { HandIn } from "./HandIn";
import { Help } from "./Help";
import { Markdown } from "./Markdown";
import { OwnCalls, ownCallsOf } from "./OwnCalls";
import type { TaskProps } from "./TaskPart";
import { Transcript } from "./Transcript";

const showEditor = () => setPage({ tool: "lab" });

export function LabPart({ lesson, task, lab, scene, status }: TaskProps & { lab: Lab }) {
  const name = { lesson: lesson.name, task: task.id };
  const work = useWork(name);
  const isEditing = usePage(({ tool }) => tool === "lab");
  const source = sourceOf(lab, work);
  const result = work.result ?? task.best;
  const isStale = work.result ? work.checked !== signatureOf({ source }, status) : !!work.source;
  const own = ownCallsOf(scene.recording);

  const testing: Action = work.isChecking
    ? { icon: LoaderCircle, text: "Testing", isBusy: true, run: () => {} }
    : { icon: ListChecks, text: "Run tests", run: () => check(name, { source }) };
  const isSolved = result?.is_passed && !isStale && !work.isChecking;
  const main = isSolved ? onward(lesson, task.id) : testing;

  const renderStep = ({ is_hidden }: Goal, index: number) =>
    !is_hidden && (
      <IconButton
        icon={Footprints}
        className="small"
        text="Step"
        label={`Step test ${index + 1} in the picture, with your code as it is now`}
        onClick={() => stepTest(name, source, index)}
      />
    );

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <div className="lesson-body" tabIndex={0}>
        <section>
          <h3 className="task-title">{task.title}</h3>
          <Markdown text={task.prompt} />
        </section>
        {!isEditing && (
          <section className="lab-test">
            <h3 className="eyebrow">The test in the picture</h3>
            <Markdown text={status.program?.description ?? ""} />
            <Transcript
              scene={scene}
              run={runOf(scene.recording, status)}
              label="Lines of the test"
              followUpTo=".transcript > .next"
            />
            {canAdvance(status) && (
              <button type="button" className="link lesson-skip" onClick={runToEnd}>
                Run to the end
              </button>
            )}
          </section>
        )}
        {!isEditing && own.length > 0 && <OwnCalls scene={scene} calls={own} />}
        <Goals
          task={task}
          work={work}
          result={result}
          isStale={isStale && result !== null}
          renderAction={renderStep}
        />
        <Help name={name} task={task} work={work} />
        <HandIn lesson={lesson} task={task.id} />
      </div>
      <Footer main={isEditing ? main : { icon: Code, text: "Back to the code", run: showEditor }}>
        <span className="to-right" />
        {isEditing && isSolved && (
          <button type="button" className="button quiet" onClick={testing.run}>
            Test again
          </button>
        )}
      </Footer>
    </>
  );
}
