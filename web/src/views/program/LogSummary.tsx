import { memo } from "react";
import { formatCount, formatSize } from "../../text/format";

const FIGURES = ["calls", "replayed", "skipped", "mismatched", "threads"];

/** Reasons with their counts, and remarks, from whichever lists and tables the summary has. */
function remarksOf(summary: Record<string, unknown>): string[] {
  return Object.entries(summary).flatMap(([key, value]) => {
    if (Array.isArray(value)) return value.filter((each) => typeof each === "string");
    if (!key.startsWith("skipped") || typeof value !== "object" || !value) return [];
    return Object.entries(value).map(([reason, count]) => `${count} skipped: ${reason}`);
  });
}

export const LogSummary = memo(function LogSummary({
  summary,
}: {
  summary: Record<string, unknown>;
}) {
  const figures = FIGURES.filter((key) => typeof summary[key] === "number").map(
    (key) => [key, formatCount(summary[key] as number)] as const,
  );
  const mapped = summary.mapped_bytes;
  const remarks = remarksOf(summary);
  return (
    <>
      <dl className="figures">
        {[
          ...figures,
          ...(typeof mapped === "number" ? [["mapped", formatSize(BigInt(mapped))]] : []),
        ].map(([name, value]) => (
          <div key={name} data-figure={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {remarks.length > 0 && (
        <details className="remarks">
          <summary>How it was replayed</summary>
          <ul>
            {remarks.map((remark) => (
              <li key={remark}>{remark}</li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
});
