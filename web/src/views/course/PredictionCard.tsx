// A question before a line runs, and the kernel's answer after it. It knows only its props.

import { Check, CircleHelp, LockKeyhole, X } from "lucide-react";
import { type FormEvent, useId, useState } from "react";
import type { Guess, Prediction, Resolution } from "../../api/course";
import { classes } from "../../widgets/controls";
import { Message } from "../../widgets/Message";
import { Markdown } from "./Markdown";
import "../../styles/prediction.css";

const PLACEHOLDERS = {
  number: "A number",
  size: "A size, such as 12K",
  hex: "A number, such as 0x1000",
};

interface PredictionProps {
  prediction: Prediction;
  /** Its lines have ended, so the answer may be shown. */
  hasRun: boolean;
  /** Rejects with the reason if the guess is not taken. */
  onCommit(guess: Guess): Promise<void>;
}

function Question({ prediction, onCommit }: Omit<PredictionProps, "hasRun">) {
  const { ask, choices, unit } = prediction;
  const id = useId();
  const [entered, setEntered] = useState("");
  const [problem, setProblem] = useState<string | null>(null);
  const [isSending, setSending] = useState(false);

  async function commit(event: FormEvent): Promise<void> {
    event.preventDefault();
    if (isSending) return;
    if (!entered.trim()) return setProblem(choices ? "Pick one first." : "Type a number first.");
    setSending(true);
    setProblem(null);
    await onCommit(choices ? { choice: Number(entered) } : { value: entered }).catch(
      (error: Error) => setProblem(error.message),
    );
    setSending(false);
  }

  return (
    <form onSubmit={commit}>
      <div id={id} className="prediction-ask">
        <Markdown text={ask} />
      </div>
      {choices && (
        <div className="prediction-choices" role="radiogroup" aria-labelledby={id}>
          {[...choices.entries()].map(([index, choice]) => (
            <label key={index}>
              <input type="radio" name={id} value={index} onChange={() => setEntered(`${index}`)} />
              <Markdown text={choice} inline />
            </label>
          ))}
        </div>
      )}
      <div className="prediction-commit">
        {choices ? (
          <span className="muted">A wrong guess costs nothing.</span>
        ) : (
          <input
            aria-labelledby={id}
            placeholder={PLACEHOLDERS[unit]}
            autoComplete="off"
            spellCheck={false}
            value={entered}
            onChange={({ target }) => setEntered(target.value)}
          />
        )}
        <button type="submit" className="button primary" aria-disabled={isSending}>
          Commit
        </button>
      </div>
      {problem && (
        <p className="failed" role="alert">
          <Message text={problem} />
        </p>
      )}
    </form>
  );
}

function Said({
  prediction,
  text,
  choice,
}: {
  prediction: Prediction;
  text: string;
  choice: number | null;
}) {
  const chosen = prediction.choices?.[choice ?? -1];
  return chosen === undefined ? <code>{text}</code> : <Markdown text={chosen} inline />;
}

function Outcome(props: { prediction: Prediction; result: Resolution; hasRun: boolean }) {
  const { prediction, result, hasRun } = props;
  return (
    <>
      <div className="prediction-ask">
        <Markdown text={prediction.ask} />
      </div>
      <dl className="prediction-answers">
        <dt>You said</dt>
        <dd>
          <Said prediction={prediction} text={result.given} choice={result.given_choice} />
        </dd>
        {hasRun && !result.is_right && (
          <>
            <dt>The kernel</dt>
            <dd>
              <Said prediction={prediction} text={result.actual} choice={result.actual_choice} />
            </dd>
          </>
        )}
      </dl>
      {hasRun && result.explain && <Markdown text={result.explain} />}
    </>
  );
}

const STAGES = {
  open: { icon: CircleHelp, title: "Predict" },
  committed: { icon: LockKeyhole, title: "Now run it, and see" },
  right: { icon: Check, title: "You were right" },
  wrong: { icon: X, title: "The kernel did otherwise" },
};

export function PredictionCard({ prediction, hasRun, onCommit }: PredictionProps) {
  const { result } = prediction;
  const resolved = result?.is_right ? "right" : "wrong";
  const stage = result ? (hasRun ? resolved : "committed") : "open";
  const { icon: Icon, title } = STAGES[stage];
  return (
    <div className={classes("prediction", `is-${stage}`)}>
      <p className="prediction-stage" role="status">
        <Icon aria-hidden /> {title}
      </p>
      {result ? (
        <Outcome prediction={prediction} result={result} hasRun={hasRun} />
      ) : (
        <Question prediction={prediction} onCommit={onCommit} />
      )}
    </div>
  );
}
