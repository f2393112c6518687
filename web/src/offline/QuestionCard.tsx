// A prediction in an exported page, which may lack its answer or be passed without a guess.

import { Eye, type LucideIcon, ScanSearch } from "lucide-react";
import type { ReactNode } from "react";
import { Markdown } from "../views/course/Markdown";
import { PredictionCard } from "../views/course/PredictionCard";
import { commit, type Question, useGuesses } from "./lesson";

interface NoteProps {
  icon: LucideIcon;
  title: string;
  question: Question;
  speaker: string;
  said: string;
  children?: ReactNode;
}

function Note({ icon: Icon, title, question, speaker, said, children }: NoteProps) {
  return (
    <div className="prediction">
      <p className="prediction-stage" role="status">
        <Icon aria-hidden /> {title}
      </p>
      <div className="prediction-ask">
        <Markdown text={question.ask} />
      </div>
      <dl className="prediction-answers">
        <dt>{speaker}</dt>
        <dd>{question.choices ? <Markdown text={said} inline /> : <code>{said}</code>}</dd>
      </dl>
      {children}
    </div>
  );
}

export function QuestionCard(props: { question: Question; position: number; onCommit(): void }) {
  const { question, position, onCommit } = props;
  const result = useGuesses(({ guesses }) => guesses.get(question.index)) ?? null;
  const { answer } = question;
  const hasRun = position >= question.end_step;
  if (hasRun && answer && !result) {
    return (
      <Note
        icon={Eye}
        title="The answer"
        question={question}
        speaker="The kernel"
        said={answer.text}
      >
        {answer.explain && <Markdown text={answer.explain} />}
      </Note>
    );
  }
  if (hasRun && result && !answer) {
    const title = "Does the picture agree?";
    return (
      <Note
        icon={ScanSearch}
        title={title}
        question={question}
        speaker="You said"
        said={result.given}
      />
    );
  }
  return (
    <PredictionCard
      prediction={{ ...question, result }}
      hasRun={hasRun}
      onCommit={async (guess) => {
        commit(question, guess);
        onCommit();
      }}
    />
  );
}
