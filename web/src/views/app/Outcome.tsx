// Below the editor: how the build went, and the calls that the machine now has.

import { useApplication } from "../../store/application";
import { usePage } from "../../store/store";
import { plural } from "../../text/format";
import { Message } from "../../widgets/Message";
import type { Running } from "./running";
import { Trials } from "./Trials";
import { countOf, type GoTo, Verdict } from "./Verdict";

/** How the text in the editor stands to the machine's application. */
export type Likeness = "same" | "edited" | "other";

interface BuildStateProps {
  running: Running | null;
  likeness: Likeness;
  /** Whether the latest build was of the file in the editor. */
  isOfThisFile: boolean;
}

function useWording({ running, likeness, isOfThisFile }: BuildStateProps): [string, string] {
  const { phase, compilation, problem } = useApplication();
  const hasFailed = usePage(({ status }) => Boolean(status?.failure));
  if (phase !== "idle") return ["running", phase === "compiling" ? "Compiling…" : "Booting…"];
  if (isOfThisFile && problem) return ["error", "Not built"];
  if (isOfThisFile && compilation?.app === null)
    return ["error", plural(countOf(compilation, "error"), "error")];
  if (!running) return ["", ""];
  if (likeness === "edited") return ["edited", "Edited since the build"];
  if (likeness === "other") return ["", `The machine has ${running.application.name}`];
  return hasFailed ? ["error", "Crashed"] : ["done", "Built, and in the kernel"];
}

export function BuildState(props: BuildStateProps) {
  const [tone, text] = useWording(props);
  return (
    <span className={`run-state build-state ${tone}`} role="status">
      {text}
    </span>
  );
}

/** No build is under way, and none of the file in the editor has failed. */
export function useIsSettled(isOfThisFile: boolean): boolean {
  return useApplication(
    ({ phase, problem, compilation }) =>
      phase === "idle" && !(isOfThisFile && (problem || compilation?.app === null)),
  );
}

const HINT = (
  <div className="results-hint">
    <p>
      <strong>Build and run</strong> or <kbd>Ctrl Enter</kbd> links this file into the kernel, and
      boots it in place of this machine.
    </p>
    <p>Each function that is not static then appears here, ready to call and to step through.</p>
  </div>
);

/** `goTo` is null if the latest build was of another file. */
export function Outcome({ running, goTo }: { running: Running | null; goTo: GoTo | null }) {
  const { compilation, problem } = useApplication();
  const isSettled = useIsSettled(goTo !== null);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <section className="output" aria-label="Build and calls" tabIndex={0}>
      <div>
        {goTo && problem && (
          <p className="raised" role="alert">
            <Message text={problem} />
          </p>
        )}
        {goTo && compilation && <Verdict compilation={compilation} goTo={goTo} />}
        {isSettled && (running ? <Trials {...running} /> : HINT)}
      </div>
    </section>
  );
}
