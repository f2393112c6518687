// Below the editor: what is wrong with the text, or what it holds.

import type { Outline } from "../../api/authoring";
import { useDrafts, type Verdict } from "../../store/drafts";
import { formatSize, plural } from "../../text/format";
import { Message } from "../../widgets/Message";
import { Finding, type GoTo } from "../app/Verdict";

const isLesson = ({ predictions, tasks }: Outline) => predictions + tasks > 0;

const spell = (n: number) => (n > 0 && n % 4096 === 0 ? formatSize(BigInt(n)) : String(n));

function useWording(isCurrent: boolean): [tone: string, text: string] {
  const { verdict, trouble, isRehearsing } = useDrafts();
  if (isRehearsing) return ["running", "Rehearsing…"];
  if (trouble) return ["error", "Not checked"];
  if (!verdict || !isCurrent) return ["muted", "Checking…"];
  const { outline, problems, isRehearsal } = verdict;
  if (!outline) return ["error", "Cannot be read"];
  if (problems.length > 0) return ["error", `${plural(problems.length, "problem")} in rehearsal`];
  if (isRehearsal) return ["done", "The rehearsal passed"];
  return ["done", isLesson(outline) ? "A valid lesson" : "A valid scenario"];
}

export function DraftState({ isCurrent }: { isCurrent: boolean }) {
  const [tone, text] = useWording(isCurrent);
  return (
    <span className={`run-state draft-state ${tone}`} role="status">
      {text}
    </span>
  );
}

function Contents({ outline }: { outline: Outline }) {
  const { title, lines, predictions, tasks, params } = outline;
  const parts = [plural(lines, "step")];
  if (isLesson(outline)) parts.push(plural(predictions, "prediction"), plural(tasks, "task"));
  const numbers = Object.entries(params).map(([name, n]) => `\`${name} = ${spell(n)}\``);
  return (
    <p>
      <strong>{title}</strong>: {parts.join(", ")}.{" "}
      {numbers.length > 0 && <Message text={`Your own numbers are ${numbers.join(", ")}.`} />}
    </p>
  );
}

function passed({ students }: Verdict, outline: Outline): string {
  if (!isLesson(outline)) return "Every step gave what it should, and the invariants held.";
  const { solutions, mistakes, tasks } = outline;
  const whose = students > 1 ? `With the numbers of ${students} students, every` : "Every";
  const judged = `${plural(solutions, "solution")} passed, and ${plural(mistakes, "mistake")} failed as meant.`;
  const unproven = `Without a \`solution\`, ${plural(tasks - solutions, "task")} may be impossible.`;
  return [
    `${whose} step held and every prediction had its answer.`,
    tasks > 0 ? judged : "",
    tasks > solutions ? unproven : "",
  ].join(" ");
}

function advice(outline: Outline): string {
  return isLesson(outline)
    ? "Run opens it as a student sees it. Rehearse plays its solutions and mistakes on the kernel."
    : "Run opens it on a new machine. A step’s `predict`, or `tasks` at the end, make it a lesson. Ctrl Space lists the keys.";
}

export function Review({ goTo }: { goTo: GoTo }) {
  const { verdict, trouble } = useDrafts();
  const outline = verdict?.problems.length === 0 ? verdict.outline : null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <section className="output" aria-label="What the check found" tabIndex={0}>
      <div className="review">
        {trouble && (
          <p className="raised" role="alert">
            <Message text={trouble} />
          </p>
        )}
        {!!verdict?.problems.length && (
          <ul className="findings">
            {verdict.problems.map((problem, index) => (
              <Finding key={index} diagnostic={{ severity: "error", ...problem }} goTo={goTo} />
            ))}
          </ul>
        )}
        {verdict && outline && (
          <>
            <Contents outline={outline} />
            <p className={verdict.isRehearsal ? undefined : "muted"}>
              <Message text={verdict.isRehearsal ? passed(verdict, outline) : advice(outline)} />
            </p>
          </>
        )}
      </div>
    </section>
  );
}
