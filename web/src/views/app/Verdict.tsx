// What the compiler has said: each finding with a link to its line, and then all of its output.

import type { Compilation, Diagnostic } from "../../api/builds";
import { plural } from "../../text/format";
import { Message } from "../../widgets/Message";

/** More are only in the output. */
export const MOST_FINDINGS = 100;

export type GoTo = (line: number, column: number | null) => void;

export function countOf({ diagnostics }: Compilation, wanted: Diagnostic["severity"]): number {
  return diagnostics.filter(({ severity }) => severity === wanted).length;
}

export function Finding({ diagnostic, goTo }: { diagnostic: Diagnostic; goTo: GoTo | null }) {
  const { severity, line, column, message } = diagnostic;
  return (
    <li className={severity}>
      <span>
        <strong>{severity}</strong>{" "}
        {line !== null &&
          (goTo ? (
            <button type="button" className="link" onClick={() => goTo(line, column)}>
              in line {line}
            </button>
          ) : (
            `in line ${line}`
          ))}
      </span>
      <span>
        <Message text={message} />
      </span>
    </li>
  );
}

/** `goTo` is null if the editor shows another file by now. */
export function Verdict({ compilation, goTo }: { compilation: Compilation; goTo: GoTo | null }) {
  const { app, diagnostics, output } = compilation;
  if (diagnostics.length === 0 && !output) return null;
  const findings = (
    <>
      <ul className="findings">
        {diagnostics.slice(0, MOST_FINDINGS).map((diagnostic, index) => (
          <Finding key={index} diagnostic={diagnostic} goTo={goTo} />
        ))}
      </ul>
      <h3 className="eyebrow">All that the compiler said</h3>
      <pre className="compiler-output">{output}</pre>
    </>
  );
  if (app === null) return findings;
  return (
    <details className="warnings">
      <summary>{plural(countOf(compilation, "warning"), "warning")}</summary>
      {findings}
    </details>
  );
}
