// What differs between two states, grouped by the kind of thing.

import { group } from "d3-array";
import { memo } from "react";
import type { Comparison } from "../../api/types";
import type { Kernel } from "../../kernel/kernel";
import type { Pair, Sides } from "../../store/comparison";
import { formatCount, hex, plural, shortAddress } from "../../text/format";
import { formatValue } from "../../text/values";
import { ENTITIES, FIELDS, type Field, nameOf, splitField } from "../../wire/schema";

type Difference = Comparison["differences"][number];

const MOST_PER_KIND = 50;

const KINDS: Record<string, string> = {
  node: "VMAs and free ranges",
  pte: "Page-table entries",
  word: "Bytes in memory",
  tlb: "Cached translations",
  frame_row: "Bits of frames",
  frame_tree: "LLFree trees",
  frame_child: "LLFree children",
  geometry: "The machine’s shape",
  free_history: "Recent frees",
};

function kindOf([field]: Difference): string {
  const [entity] = splitField(field as Field);
  return KINDS[entity] ?? `${entity.charAt(0).toUpperCase()}${entity.slice(1).replace("_", " ")}s`;
}

function show(kernel: Kernel, field: Field, value: string): string {
  const { names, type } = FIELDS[field];
  if (names) return nameOf(field, BigInt(value));
  return type === "packed" ? hex(BigInt(value)) : formatValue(kernel, type, BigInt(value));
}

function Row({
  difference: [name, key, ours, theirs],
  sides,
  letters,
}: {
  difference: Difference;
  sides: Sides;
  letters: Pair<string>;
}) {
  const field = name as Field;
  const [entity, attribute] = splitField(field);
  const subject =
    entity === "node"
      ? `node ${shortAddress(BigInt(key), 6)}`
      : formatValue(sides.kernels[0], ENTITIES[entity].key, BigInt(key));
  return (
    <li>
      <span>
        <b>{/^[\d,]+$/.test(subject) ? `${entity.replace("_", " ")} ${subject}` : subject}</b>{" "}
        <span className="muted">{attribute.replaceAll("_", " ")}</span>
      </span>
      {([ours, theirs] as const).map((value, side) => (
        <code key={letters[side]} className={`side-${side}`}>
          <span className="letter">{letters[side]}</span>{" "}
          {show(sides.kernels[side] as Kernel, field, value)}
        </code>
      ))}
    </li>
  );
}

export const Differences = memo(function Differences({
  sides,
  letters,
}: {
  sides: Sides;
  letters: Pair<string>;
}) {
  const { differences, difference_count } = sides.comparison;
  const kinds = [...group(differences, kindOf)];
  return (
    <section className="panel differences" aria-label="Differences">
      <h3>
        The two states{" "}
        <span className="muted">
          {difference_count === 0
            ? "are the same"
            : `differ in ${plural(difference_count, "value")}`}
        </span>
      </h3>
      <div className="scrolls">
        {differences.length < difference_count && (
          <p className="muted">These are the first {formatCount(differences.length)}.</p>
        )}
        {kinds.map(([kind, rows]) => (
          <details key={kind} open={kind === "Superblocks" || kinds.length === 1}>
            <summary>
              {kind} <span className="muted">{formatCount(rows.length)}</span>
            </summary>
            <ul>
              {rows.slice(0, MOST_PER_KIND).map((row) => (
                <Row key={`${row[0]} ${row[1]}`} difference={row} sides={sides} letters={letters} />
              ))}
              {rows.length > MOST_PER_KIND && (
                <li className="muted">and {formatCount(rows.length - MOST_PER_KIND)} more</li>
              )}
            </ul>
          </details>
        ))}
        {difference_count === 0 && (
          <p className="empty">Every structure of the two kernels holds the same values.</p>
        )}
      </div>
    </section>
  );
});
