// The baseline's linear search: the gaps that this call tried, or else those that the next one meets.

import { branchesIn, type Node, rankOf, readNode, shapeOf, vmaTree } from "../../../kernel/trees";
import type { Scene } from "../../../store/scene";
import { formatSize, plural, shortAddress } from "../../../text/format";
import { classes } from "../../../widgets/controls";
import { Term } from "../../../widgets/Tip";
import { VirtualList } from "../../../widgets/VirtualList";
import { argument, argumentNamed } from "../../../wire/steps";

const GAPS_LISTED = 8;

interface Row {
  text: string;
  size?: string;
  verdict?: "too small" | "fits";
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

function gapsTried(scene: Scene, begin: number, wanted: bigint): Row[] {
  const { kernel, moment, place } = scene;
  const since = moment.past.slice(begin + 1);
  const tries = since.filter((step) => step.probe === "hole_try");
  const rows = tries.map((step): Row => {
    const gap = argumentNamed(step, "has") ?? 0n;
    return {
      text: below(scene, readNode(kernel, argument(step, "node") ?? 0n)),
      size: sizeOf(gap),
      verdict: gap < wanted ? "too small" : "fits",
      isCurrent: step === moment.past.at(-1),
    };
  });
  const found = since.map((step) => argument(step, "address")).find((each) => each !== undefined);
  if (found === undefined || rows.at(-1)?.verdict === "fits") return rows;
  // A long search records only its first tries, but it has passed every VMA below its result.
  const passed = rankOf(kernel, shapeOf(kernel, vmaTree(place.bucket)), found - 1n) - tries.length;
  if (passed > 0) rows.push({ text: `⋮ ${plural(passed, "more VMA")}`, verdict: "too small" });
  return [...rows, { text: `at ${shortAddress(found)}`, verdict: "fits" }];
}

export function HoleSearch({ scene }: { scene: Scene }) {
  const { past, call } = scene.moment;
  const begin = past.findLastIndex((step) => step.probe === "hole_search");
  const search = past[begin];
  const wanted = search && argument(search, "size");
  const tried = wanted ? gapsTried(scene, begin, wanted) : [];
  const rows = tried.length > 0 ? tried : gapsAtRest(scene);
  return (
    <div className="tree-panel holes">
      <div className="tree-head">
        <h3>
          <Term name="hole">Holes</Term>
        </h3>
        <span className="muted">
          {wanted ? `the search for ${formatSize(wanted)}` : "searched from the lowest up"}
        </span>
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
              {verdict && <strong>{verdict === "fits" ? "✓ fits" : "✕ too small"}</strong>}
            </p>
          );
        }}
      />
    </div>
  );
}
