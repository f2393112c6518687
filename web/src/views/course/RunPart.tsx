// A lesson's first part: its prose, the run with its predictions, and the takeaway.

import { ChevronRight, CircleHelp, Lightbulb, Play } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Lesson, Prediction } from "../../api/course";
import type { Status } from "../../api/types";
import { duePrediction, hasRun, nextStop, openPrediction, type Run } from "../../course/run";
import { runOf, summonPrediction, useCourse } from "../../store/course";
import { startOver } from "../../store/lessons";
import { canAdvance, runToEnd, stepForward } from "../../store/navigation";
import type { Scene } from "../../store/scene";
import { predict, runUpTo } from "../../store/tasks";
import { plural } from "../../text/format";
import { IconButton } from "../../widgets/controls";
import { type Action, Footer, onward, StartOver } from "./Footer";
import { focusMainAction } from "./focus";
import { Markdown } from "./Markdown";
import { OwnCalls, ownCallsOf } from "./OwnCalls";
import { PredictionCard } from "./PredictionCard";
import { reveal } from "./scrolling";
import { Transcript } from "./Transcript";

/** The open prediction takes the keyboard when a move has to wait for it. */
function useSummons(body: React.RefObject<HTMLElement | null>): void {
  useEffect(
    () =>
      useCourse.subscribe(({ summons }, before) => {
        if (summons === before.summons) return;
        const card = [...(body.current?.querySelectorAll(".prediction.is-open") ?? [])].at(-1);
        const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
        reveal(card?.parentElement?.previousElementSibling, card);
        reveal(card);
        card?.querySelector("input")?.focus({ preventScroll: true });
        if (!isCalm) card?.animate({ scale: [1, 1.025, 1] }, 300);
      }),
    [body],
  );
}

function mainAction(lesson: Lesson, run: Run, scene: Scene, status: Status): Action {
  if (scene.position < status.steps)
    return { icon: Play, text: "Replay the line", run: () => stepForward("call") };
  if (duePrediction(run)) return { icon: CircleHelp, text: "Predict", run: summonPrediction };
  if (!canAdvance(status)) return onward(lesson, null);
  const stop = nextStop(run);
  const count = stop - run.next;
  const text = count > 1 ? `Run ${plural(count, "line")}` : "Run the next line";
  return {
    icon: Play,
    text: run.isInCall ? "Finish the line" : text,
    run: () => runUpTo(lesson, stop),
  };
}

export function RunPart(props: { lesson: Lesson; scene: Scene; status: Status }) {
  const { lesson, scene, status } = props;
  const body = useRef<HTMLDivElement>(null);
  useSummons(body);
  const run = runOf(scene.recording, status, lesson);
  const isOver = !canAdvance(status) && status.activity !== "working";
  const hasEnded = isOver || status.program?.finished;
  const open = openPrediction(run);
  const own = ownCallsOf(scene.recording);

  const renderPrediction = (prediction: Prediction) => (
    <PredictionCard
      prediction={prediction}
      hasRun={hasRun(run, prediction)}
      onCommit={async (guess) => {
        await predict(lesson.name, prediction.index, guess);
        focusMainAction();
      }}
    />
  );
  const frontier = hasEnded
    ? ".lesson-takeaway"
    : duePrediction(run)
      ? ".transcript > :last-child"
      : ".transcript > .next";

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <div ref={body} className="lesson-body" tabIndex={0}>
        {lesson.description && <Markdown text={lesson.description} />}
        {run.total > 0 && (
          <section>
            <h3 className="eyebrow">The run</h3>
            <Transcript
              scene={scene}
              run={run}
              label="Lines of the run"
              followUpTo={frontier}
              renderPrediction={renderPrediction}
            />
            {!hasEnded && !duePrediction(run) && run.total - run.next > 1 && (
              <button
                type="button"
                className="link lesson-skip"
                onClick={() => (open ? runUpTo(lesson, open.line) : runToEnd())}
              >
                {open ? "Run to the next prediction" : "Run to the end"}
              </button>
            )}
          </section>
        )}
        {hasEnded && lesson.takeaway && (
          <section className="lesson-takeaway">
            <h3>
              <Lightbulb aria-hidden /> What to take away
            </h3>
            <Markdown text={lesson.takeaway} />
          </section>
        )}
        {own.length > 0 && <OwnCalls scene={scene} calls={own} />}
      </div>
      <Footer main={mainAction(lesson, run, scene, status)}>
        {status.calls > 0 && <StartOver onClick={() => startOver(lesson.name, null)} />}
        <span className="to-right" />
        {(!isOver || scene.position < status.steps) && !duePrediction(run) && (
          <IconButton
            icon={ChevronRight}
            text="Step"
            label="Step through the line, one event at a time"
            keys="→"
            onClick={stepForward}
          />
        )}
      </Footer>
    </>
  );
}
