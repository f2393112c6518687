// In a presentation, a lesson's question comes up before its line, and its answer after it.

import type { Line } from "../api/types";
import { plural } from "../text/format";
import { CallRow } from "../views/program/CallRow";
import type { ExportedLesson, Question } from "./lesson";
import { useGuesses } from "./lesson";
import type { Playback } from "./playback";
import { QuestionCard } from "./QuestionCard";

const MOST_LINES = 3;

/** The next key then steps, and does not type. */
function leaveField(): void {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

function Lines({ lines }: { lines: Line[] }) {
  return (
    <ol className="transcript" aria-label="What runs next">
      {[...lines.slice(0, MOST_LINES).entries()].map(([index, line]) => (
        <CallRow key={index} core={line.core} text={line.do} state="ahead" isNext />
      ))}
      {lines.length > MOST_LINES && (
        <li className="beyond">⋮ {plural(lines.length - MOST_LINES, "more line")}</li>
      )}
    </ol>
  );
}

interface SlideProps {
  playback: Playback;
  lesson: ExportedLesson;
  position: number;
}

export function QuestionSlide({ playback, lesson, position }: SlideProps) {
  const guesses = useGuesses((state) => state.guesses);
  const isAnswered = ({ end_step, answer, index }: Question) =>
    end_step === position && (answer || guesses.get(index));
  const isAsked = ({ step, index }: Question) => step === position && guesses.get(index) !== null;
  const questions = lesson.predictions.filter((each) => isAnswered(each) || isAsked(each));
  if (questions.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <aside className="slide-questions" aria-label="Predictions" tabIndex={0}>
      {questions.map((question) => (
        <div key={question.index}>
          {question.step === position && <Lines lines={playback.linesOf(question)} />}
          <QuestionCard question={question} position={position} onCommit={leaveField} />
        </div>
      ))}
    </aside>
  );
}
