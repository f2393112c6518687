// The baseline's linear search: the gaps that this call tried, or else those that the next one meets.

import { branchesIn, type Node, rankOf, readNode, shapeOf, vmaTree } from "../../../kernel/trees";
import type { Scene } from "../../../store/scene";
import { formatSize, plural, shortAddress } from "../../../text/format";
import { classes } from "../../../widgets/controls";
import { Term } from "../../../widgets/Tip";
import { VirtualList } from "../../../widgets/VirtualList";
import { nameOf } from "../../../wire/schema";
import { argument, argumentNamed, type Step } from "../../../wire/steps";

const GAPS_LISTED = 8;
const TRIES_RECORDED = 8;
const WAYS: Record<string, string> = {
  first: "searched from the lowest up",
  best: "searched for the smallest",
  next: "searched from the rover up",
};

interface Row {
  text: string;
  size?: string;
  verdict?: "too small" | "fits" | "smallest";
  isCurrent?: boolean;
}

const below = (scene: Scene, vma: Node) =>
  `below ${scene.nodeName(vma) ?? shortAddress(vma.start)}`;
const sizeOf = (gap: bigint) => (gap > 0n ? formatSize(gap) : "no gap");

function gapsAtRest(scene: Scene): Row[] {
  const { kernel, place } = scene;
  const shape = shapeOf(kernel, vmaTree(place.bucket));
  let end = kernel.geometry.superblockBase;
  const rows: Row[] = branchesIn(shape, 0, GAPS_LISTED).map(({ key }) => {
    const vma = readNode(kernel, key);
    const gap = vma.start - end;
    if (vma.end > end) end = vma.end;
    return { text: below(scene, vma), size: sizeOf(gap) };
  });
  if (shape.count > rows.length)
    rows.push({ text: `⋮ ${plural(shape.count - rows.length, "more VMA")}` });
  return [...rows, { text: shape.count ? "above the last VMA" : "no VMA yet", size: "the rest" }];
}

function rowOf(scene: Scene, step: Step, wanted: bigint): Row[] {
  const { kernel, moment } = scene;
  const gap = argumentNamed(step, "has") ?? 0n;
  const address = shortAddress(argument(step, "address") ?? 0n);
  const isCurrent = step === moment.past.at(-1);
  switch (step.probe) {
    case "hole_try": {
      const text = below(scene, readNode(kernel, argument(step, "node") ?? 0n));
      return [{ text, size: sizeOf(gap), verdict: gap < wanted ? "too small" : "fits", isCurrent }];
    }
    case "hole_best":
      return [{ text: `at ${address}`, size: sizeOf(gap), verdict: "smallest", isCurrent }];
    case "fit_resume":
      return [{ text: `from the rover at ${address}`, isCurrent }];
    case "fit_wrap":
      return [{ text: "again from the lowest address", isCurrent }];
    default:
      return [];
  }
}

function gapsTried(scene: Scene, begin: number, wanted: bigint): Row[] {
  const { kernel, moment, place } = scene;
  const since = moment.past.slice(begin + 1);
  const rows = since.flatMap((step) => rowOf(scene, step, wanted));
  const tries = since.filter((step) => step.probe === "hole_try").length;
  // Best fit has passed them all, or all up to an exact fit.
  if (rows.at(-1)?.verdict === "smallest")
    return tries < TRIES_RECORDED ? rows : rows.toSpliced(-1, 0, { text: "⋮" });
  const found = since
    .filter((step) => !step.probe.startsWith("fit_"))
    .map((step) => argument(step, "address"))
    .find((each) => each !== undefined);
  if (found === undefined || rows.at(-1)?.verdict === "fits") return rows;
  // A long search records only its first tries, but it has passed every VMA on its way.
  const shape = shapeOf(kernel, vmaTree(place.bucket));
  const resumed = since.findLast((step) => step.probe.startsWith("fit_"));
  const rover = resumed?.probe === "fit_resume" ? argument(resumed, "address") : undefined;
  const skipped = rover === undefined ? 0 : rankOf(kernel, shape, rover - 1n);
  const passed = rankOf(kernel, shape, found - 1n) - skipped - tries;
  if (passed > 0) rows.push({ text: `⋮ ${plural(passed, "more VMA")}`, verdict: "too small" });
  return [...rows, { text: `at ${shortAddress(found)}`, verdict: "fits" }];
}

export function HoleSearch({ scene }: { scene: Scene }) {
  const { past, call } = scene.moment;
  const begin = past.findLastIndex((step) => step.probe === "hole_search");
  const search = past[begin];
  const wanted = search && argument(search, "size");
  const tried = wanted ? gapsTried(scene, begin, wanted) : [];
  const fit = nameOf("geometry.fit", scene.kernel.table.get("geometry.fit"));
  const rows = tried.length > 0 ? tried : gapsAtRest(scene);
  return (
    <div className="tree-panel holes">
      <div className="tree-head">
        <h3>
          <Term name="hole">Holes</Term>
        </h3>
        <span className="muted">{wanted ? `the search for ${formatSize(wanted)}` : WAYS[fit]}</span>
      </div>
      <VirtualList
        className="hole-list"
        label="Gaps between the VMAs"
        count={rows.length}
        rowHeight={20}
        centre={tried.length - 1}
        subject={call?.id}
        row={(index) => {
          const { text, size, verdict, isCurrent } = rows[index] as Row;
          return (
            <p
              key={index}
              className={classes("hole-row", isCurrent && "changed")}
              data-verdict={verdict}
            >
              <span>{text}</span>
              <code>{size}</code>
              {verdict && <strong>{`${verdict === "too small" ? "✕" : "✓"} ${verdict}`}</strong>}
            </p>
          );
        }}
      />
    </div>
  );
}
