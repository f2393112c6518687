// An exported lesson beside the picture. The position, and no machine, says how far it has run.

import { CircleHelp, Lightbulb, Play, RotateCcw } from "lucide-react";
import { useEffect, useRef } from "react";
import type { Status } from "../api/types";
import type { Pointer } from "../course/pointers";
import { nextStop, type Run } from "../course/run";
import { summonPrediction, useCourse } from "../store/course";
import { seek } from "../store/navigation";
import { follow } from "../store/pointing";
import type { Scene } from "../store/scene";
import { inform } from "../store/store";
import { plural } from "../text/format";
import { type Action, Footer } from "../views/course/Footer";
import { focusMainAction } from "../views/course/focus";
import { Follow, Markdown } from "../views/course/Markdown";
import { Spotlight } from "../views/course/Spotlight";
import { reveal } from "../views/course/scrolling";
import { Transcript } from "../views/course/Transcript";
import { commit, type ExportedLesson, predictionsOf, useGuesses } from "./lesson";
import type { Playback } from "./playback";
import { QuestionCard } from "./QuestionCard";
import "../styles/lesson.css";

const ONLY_LIVE = ["console", "cores", "gdb"];

function point(pointer: Pointer, label: string): void {
  const opens = pointer.kind === "lesson" || pointer.kind === "example";
  if (opens || (pointer.kind === "ui" && ONLY_LIVE.includes(pointer.name)))
    inform(`“${label}” is part of pagewalk itself. This page is only a recording.`);
  else void follow(pointer, label);
}

function Ending({ takeaway, tasks }: ExportedLesson) {
  return (
    <>
      {takeaway && (
        <section className="lesson-takeaway">
          <h3>
            <Lightbulb aria-hidden /> What to take away
          </h3>
          <Markdown text={takeaway} />
        </section>
      )}
      {tasks.length > 0 && (
        <section className="exported-tasks">
          <h3 className="eyebrow">Your turn, in pagewalk</h3>
          {[...tasks.entries()].map(([index, { title, prompt, asks }]) => (
            <div key={index}>
              <h4>{title}</h4>
              <Markdown text={[prompt, ...asks].join("\n\n")} />
            </div>
          ))}
        </section>
      )}
    </>
  );
}

function mainAction(playback: Playback, run: Run, position: number, isDue: boolean): Action {
  if (isDue) return { icon: CircleHelp, text: "Predict", run: summonPrediction };
  if (position >= playback.status.steps)
    return { icon: RotateCcw, text: "From the start", run: () => seek(0) };
  const stop = nextStop(run);
  const text = stop - run.next > 1 ? `Run ${plural(stop - run.next, "line")}` : "Run the next line";
  return {
    icon: Play,
    text: run.isInCall ? "Finish the line" : text,
    run: () => seek(playback.positionBefore(stop, position)),
  };
}

interface LessonProps {
  playback: Playback;
  lesson: ExportedLesson;
  scene: Scene;
  status: Status;
}

export function LessonPane({ playback, lesson, scene, status }: LessonProps) {
  const body = useRef<HTMLDivElement>(null);
  const guesses = useGuesses((state) => state.guesses);
  const summons = useCourse((state) => state.summons);
  const { position } = scene;
  const run: Run = { ...playback.runAt(position), predictions: predictionsOf(lesson, guesses) };
  const due = lesson.predictions.find(
    ({ step, index }) => step === position && !guesses.has(index),
  );
  const hasEnded = position === playback.end;

  useEffect(() => {
    const card = summons > 0 && [...(body.current?.querySelectorAll(".is-open") ?? [])].at(-1);
    if (!card) return;
    reveal(card);
    card.querySelector("input")?.focus({ preventScroll: true });
  }, [summons]);
  useEffect(() => {
    const find = (selector: string) => [...(body.current?.querySelectorAll(selector) ?? [])].at(-1);
    const frontier = due ? ".is-open" : hasEnded ? ".lesson-takeaway" : ".call.next";
    if (position === status.first_step) body.current?.scrollTo({ top: 0 });
    else reveal(find(".call.current"), find(frontier));
  }, [position, due, hasEnded, status.first_step]);

  function renderPrediction({ index }: { index: number }) {
    const question = lesson.predictions.find((each) => each.index === index);
    return (
      question && (
        <QuestionCard question={question} position={position} onCommit={focusMainAction} />
      )
    );
  }
  function skip(): void {
    if (!due) return;
    if (!due.answer) commit(due, null);
    void seek(due.end_step);
    focusMainAction();
  }
  return (
    <section className="lesson exported" aria-label="Lesson">
      <div className="lesson-head">
        <p className="eyebrow">Lesson</p>
        <h2>{status.program?.title}</h2>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <div ref={body} className="lesson-body" tabIndex={0}>
        <Follow value={point}>
          {status.program?.description && <Markdown text={status.program.description} />}
          {run.total > 0 && (
            <section>
              <h3 className="eyebrow">The run</h3>
              <Transcript
                scene={scene}
                run={run}
                label="Lines of the run"
                renderPrediction={renderPrediction}
              />
            </section>
          )}
          {hasEnded && <Ending {...lesson} />}
        </Follow>
      </div>
      {run.total > 0 && (
        <Footer main={mainAction(playback, run, position, due !== undefined)}>
          {due && (
            <button type="button" className="button quiet" onClick={skip}>
              Skip the question
            </button>
          )}
          <span className="to-right" />
        </Footer>
      )}
      <Spotlight />
    </section>
  );
}
