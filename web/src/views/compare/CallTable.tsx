import { memo, useState } from "react";
import type { CallResult, ComparedCall, Comparison } from "../../api/types";
import type { Pair } from "../../store/comparison";
import { formatCount, formatWord, plural } from "../../text/format";
import { CoreBadge, classes } from "../../widgets/controls";
import { COUNTS, SIDES } from "./counts";

const MOVED = "The same outcome: the two designs only put it in different places";

const differs = ({ same, moved }: ComparedCall): boolean => !same && !moved;

const PER_CALL = COUNTS.filter(({ key }) => key !== "faults");

function resultText(result: CallResult | null): string {
  if (!result) return "not run";
  return result.error ?? (result.value === null ? "not ended" : formatWord(BigInt(result.value)));
}

const Figures = memo(function Figures({ call }: { call: ComparedCall }) {
  const { results, same, moved } = call;
  return (
    <>
      {same ? (
        <td className="result muted" colSpan={2}>
          {resultText(results[0])}
        </td>
      ) : (
        SIDES.map((side) => (
          <td
            key={side}
            title={moved ? MOVED : undefined}
            className={classes(
              "result",
              moved ? "muted" : "differs",
              results[side]?.error && "failed",
            )}
          >
            {resultText(results[side])}
          </td>
        ))
      )}
      {PER_CALL.flatMap(({ key }) => {
        const counts = results.map((result) => result?.tally?.[key]);
        return counts.map((count, side) => (
          <td
            key={`${key} ${side}`}
            className={classes(
              side === 0 && "first",
              (count ?? 0) > (counts[1 - side] ?? Infinity) ? "more" : "muted",
            )}
          >
            {count === undefined ? "–" : formatCount(count)}
          </td>
        ));
      })}
    </>
  );
});

interface CallTableProps {
  comparison: Comparison;
  positions: Pair<number>;
  letters: Pair<string>;
  onPick(call: ComparedCall): void;
}

export const CallTable = memo(function CallTable({
  comparison,
  positions,
  letters,
  onPick,
}: CallTableProps) {
  const { calls, tallies, common_steps } = comparison;
  const differing = calls.filter(differs).length;
  const [onlyDiffering, setOnlyDiffering] = useState(false);
  const partial = calls.length < Math.max(tallies[0].calls, tallies[1].calls);
  return (
    <section className="panel call-table" aria-label="Calls">
      <h3>
        Call by call{" "}
        <span className="muted">
          {differing === 0
            ? `all results agree${calls.some(({ moved }) => moved) ? ", addresses aside" : ""}`
            : `${plural(differing, "result differs", "results differ")}`}
          {partial && `, of the ${formatCount(calls.length)} shown`}
          {!!common_steps && ` · the first ${plural(common_steps, "step")} in common`}
        </span>
        {differing > 0 && differing < calls.length && (
          <button type="button" className="link" onClick={() => setOnlyDiffering(!onlyDiffering)}>
            {onlyDiffering ? "Show all calls" : "Show only these"}
          </button>
        )}
      </h3>
      <div className="scrolls">
        <table>
          <thead>
            <tr>
              <th rowSpan={2}>Click a call to see both states after it</th>
              <th colSpan={2}>Result</th>
              {PER_CALL.map(({ name, about }) => (
                <th key={name} colSpan={2} title={about}>
                  {name}
                </th>
              ))}
            </tr>
            <tr>
              {["result", ...PER_CALL].flatMap((_, column) =>
                SIDES.map((side) => (
                  <th key={`${column} ${side}`} className={`side-${side}`}>
                    <span className="letter">{letters[side]}</span>
                  </th>
                )),
              )}
            </tr>
          </thead>
          <tbody>
            {calls
              .filter((call) => !onlyDiffering || differs(call))
              .map((call, index) => (
                <tr
                  key={index}
                  className={classes(
                    SIDES.every((side) => call.results[side]?.end === positions[side]) && "current",
                  )}
                >
                  <th scope="row">
                    <button type="button" title={call.text} onClick={() => onPick(call)}>
                      <CoreBadge core={call.core} /> <code>{call.text}</code>
                    </button>
                  </th>
                  <Figures call={call} />
                </tr>
              ))}
          </tbody>
        </table>
      </div>
    </section>
  );
});
