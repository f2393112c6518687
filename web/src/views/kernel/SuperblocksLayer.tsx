import { sum } from "d3-array";
import { type ScaleLinear, scaleLinear } from "d3-scale";

import { useMemo, useState } from "react";
import type { Kernel } from "../../kernel/kernel";
import { PAGE } from "../../kernel/paging";
import {
  claimedRuns,
  RESERVED,
  type Run,
  superblockOf,
  superblockRange,
} from "../../kernel/superblocks";
import type { Scene } from "../../store/scene";
import { selectAddress } from "../../store/store";
import { formatAddress, formatBytes, formatCount } from "../../text/format";
import { formatValue } from "../../text/values";
import { type Box, Brush, Canvas, centreOf, grow, type Point } from "../../widgets/Canvas";
import { type Choice, Segmented } from "../../widgets/controls";
import type { Size } from "../../widgets/Sized";
import { Term } from "../../widgets/Tip";
import { type Span, useZoom } from "../../widgets/useZoom";
import { Layer } from "./Layer";

type Preset = "near" | "claimed" | "all";

const FEWEST = 24;
const MARGIN = 3;
const AXIS = 13;

function presetSpan(preset: Preset, kernel: Kernel, followed: number | null): Span {
  const total = kernel.geometry.superblockCount;
  const last = claimedRuns(kernel).at(-1);
  if (preset === "all") return [0, total];
  if (preset === "claimed")
    return [0, Math.min(total, Math.max(FEWEST, last ? last.first + last.count + 2 : 0))];
  const first = Math.min(Math.floor((followed ?? 0) / FEWEST) * FEWEST, total - FEWEST);
  return [first, first + FEWEST];
}

function scaleFor(span: Span, width: number): ScaleLinear<number, number> {
  return scaleLinear(span, [MARGIN, width - MARGIN]);
}

function paintRun(brush: Brush, box: Box, owner: number | null): void {
  const colour = owner === null ? "vacant" : owner === RESERVED ? "mark-soft" : Brush.core(owner);
  brush.fill(box, colour, 4);
  if (owner === RESERVED) brush.outline(grow(box, -0.5), "mark", 4);
  if (owner === null || box.width < 4 + 7 * String(owner).length) return;
  brush.text(String(owner), centreOf(box), owner === RESERVED ? "ink" : "on-core", 12);
}

function paintRuns(
  brush: Brush,
  size: Size,
  span: Span,
  runs: Run[],
  outlined: [number, string][],
): void {
  const x = scaleFor(span, size.width);
  const [low, high] = [Math.floor(span[0]), Math.ceil(span[1])];
  const cell = x(1) - x(0);
  const gap = cell >= 8 ? 2.5 : 0;
  const boxOf = (first: number, count: number): Box => {
    const [left, right] = [x(Math.max(first, low)), x(Math.min(first + count, high))];
    return {
      x: left + gap / 2,
      y: MARGIN,
      width: Math.max(right - left - gap, 2),
      height: size.height - AXIS - 2 * MARGIN,
    };
  };
  // Superblocks that are too narrow to tell apart are painted a run at a time.
  const paintEach = (first: number, count: number, owner: number | null) => {
    if (first >= high || first + count <= low) return;
    if (!gap) return paintRun(brush, boxOf(first, count), owner);
    for (let i = Math.max(first, low); i < Math.min(first + count, high); i++)
      paintRun(brush, boxOf(i, 1), owner);
  };
  paintEach(low, high - low, null);
  for (const { first, count, owner } of runs) paintEach(first, count, owner);
  for (const [index, colour] of outlined) {
    if (index >= low && index < high) brush.outline(grow(boxOf(index, 1), 1.5), colour, 5, 2);
  }
  for (const tick of x.ticks(cell > 24 ? FEWEST : 8).filter(Number.isInteger)) {
    const at = { x: x(tick + 0.5), y: size.height - AXIS / 2 };
    if (at.x < size.width - 12) brush.text(formatCount(tick), at, "muted", 9);
  }
}

export function SuperblocksLayer({ scene }: { scene: Scene }) {
  const { kernel, place, marks } = scene;
  const { superblockCount: total, superblockSize } = kernel.geometry;
  const [choice, setChoice] = useState<Preset | Span>("near");
  const runs = claimedRuns(kernel);
  const followed = superblockOf(kernel, place.address);
  const marked = [...marks.of("superblock")].slice(0, FEWEST).map(Number);
  const span =
    typeof choice === "string" ? presetSpan(choice, kernel, marked[0] ?? followed) : choice;
  const zoomable = useZoom(span, total, setChoice);
  const choices = useMemo<Choice<Preset>[]>(
    () => [
      {
        value: "near",
        text: "Near",
        about: "The superblocks around the address. The wheel zooms freely.",
      },
      { value: "claimed", text: "Claimed", about: "Up to the last superblock that is claimed" },
      { value: "all", text: `All ${formatCount(total)}`, about: "The whole superblock area" },
    ],
    [total],
  );

  const outlined = marked.map((index): [number, string] => [index, "mark"]);
  if (followed !== null && !marked.includes(followed)) outlined.push([followed, "ink"]);
  const indexAt = ({ x }: Point, { width }: Size) =>
    Math.max(0, Math.min(Math.floor(scaleFor(span, width).invert(x)), total - 1));
  const ownerOf = (index: number) =>
    formatValue(kernel, "owner", kernel.table.get("superblock.owner", index));
  const spoken = runs
    .slice(0, 12)
    .map(
      ({ first, count }) =>
        `${first}${count > 1 ? ` to ${first + count - 1}` : ""}: ${ownerOf(first)}`,
    );

  return (
    <Layer
      name="superblocks"
      title={<Term name="superblock">Superblocks</Term>}
      summary={
        <>
          {formatCount(sum(runs, (run) => run.count))} claimed, {formatBytes(superblockSize)} each
          <span className="if-wide">, numbered by owner</span>
          {runs.some((run) => run.owner === RESERVED) && (
            <>
              {" "}
              · 254 is <Term name="reserved" />
            </>
          )}
          {followed === null && " · this address lies outside them"}
        </>
      }
      tools={
        <Segmented label="Zoom" choices={choices} value={choice as Preset} onChange={setChoice} />
      }
    >
      <div ref={zoomable}>
        <Canvas
          className="superblocks"
          label={`Superblocks. ${spoken.join("; ") || "All are free"}`}
          paint={(brush, size) => paintRuns(brush, size, span, runs, outlined)}
          dependsOn={[runs, ...span, outlined.join()]}
          onPick={(point, size) =>
            selectAddress(superblockRange(kernel, indexAt(point, size)).end - PAGE)
          }
          describe={(point, size) => {
            const index = indexAt(point, size);
            return `Superblock ${index} at ${formatAddress(superblockRange(kernel, index).start)}: ${ownerOf(index)}`;
          }}
        />
      </div>
    </Layer>
  );
}
