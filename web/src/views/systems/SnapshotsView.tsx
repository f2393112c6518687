// The region and its snapshots as rows of pages. A frame that several share is one box across them.

import { Check, Minus } from "lucide-react";
import { contains } from "../../kernel/kernel";
import { type Leaf, type LeafReader, leafReader } from "../../kernel/systems/leaves";
import { jobOf, type RegionView, referencesTo, regionViews } from "../../kernel/systems/region";
import { pageAddress, pageCount, pageIn } from "../../kernel/systems/vmcache";
import type { Scene } from "../../store/scene";
import { clip, formatCount, formatWord, plural } from "../../text/format";
import { classes, pressable } from "../../widgets/controls";
import { Drawing, type Size } from "../../widgets/Sized";
import { Term } from "../../widgets/Tip";
import { part } from "../../wire/schema";
import { useSelect } from "../kernel/selecting";
import { Cells } from "./Cells";
import { Legend } from "./Legend";
import { TONES, type Tone, toned } from "./tones";
import { frameText } from "./touched";

const NAMES_WIDTH = 84;
const HEAD = 16;
const LINE = 13;
/** So many pages have a column. A larger region also gets a map of all its pages. */
const COLUMNS = 8;
const LEGEND = { shared: TONES.shared, "region’s own": TONES.data, "snapshot’s own": TONES.old };
const SWITCHES = {
  parallel: ["parallel", "Writers that fault help with the page tables"],
  reader_invalidation: [
    "reader invalidation",
    "Readers flush their own TLB, and no fault shoots down",
  ],
  no_free: ["NoFree", "Released frames are kept for later copies"],
  present_check: ["present check", "A scan skips the pages that have no frame"],
};

/** Neighbouring rows that lead to one frame, or a row that leads to none. */
interface Run {
  first: number;
  rows: number;
  leaf: Leaf | null;
}

function runsOf(views: RegionView[], page: number, leafOf: LeafReader): Run[] {
  const runs: Run[] = [];
  for (const [row, view] of views.entries()) {
    const [leaf, last] = [leafOf(pageAddress(view, page)), runs.at(-1)];
    if (leaf && last?.leaf?.frame === leaf.frame) last.rows++;
    else runs.push({ first: row, rows: 1, leaf });
  }
  return runs;
}

function toneOf({ kernel }: Scene, leaf: Leaf | null, isRegions: boolean): Tone {
  if (!leaf) return TONES.absent;
  if (referencesTo(kernel, leaf.frame) > 1) return TONES.shared;
  return isRegions ? TONES.data : TONES.old;
}

function describe({ kernel }: Scene, leaf: Leaf | null): string {
  if (!leaf) return "no frame";
  const references = plural(referencesTo(kernel, leaf.frame), "reference");
  return `frame ${frameText(leaf.frame)}, ${references}, ${leaf.writable ? "writable" : "read only"}`;
}

/** As many as there is room for, and at least one. */
function linesOf({ kernel }: Scene, leaf: Leaf | null, room: number): string[] {
  if (!leaf) return ["no frame"];
  const references = referencesTo(kernel, leaf.frame);
  const word = `= ${clip(formatWord(kernel.table.get("word.value", leaf.frame)), 10)}`;
  const access = leaf.writable ? "writable" : "read only";
  const frame = frameText(leaf.frame);
  if (room >= 4) return [frame, word, plural(references, "reference"), access];
  const counted = references > 1 ? `${frame} ×${references}` : frame;
  return [counted, word, access].slice(0, Math.max(1, room));
}

function nameOfView(scene: Scene, { slot, start, isReadable }: RegionView): [string, string] {
  const kind = slot === null ? "region" : isReadable ? "snapshot" : "not readable";
  return [clip(scene.label(start) ?? (slot === null ? "Region" : `Snapshot ${slot}`), 11), kind];
}

function Matrix(props: { scene: Scene; views: RegionView[]; current: number | null; size: Size }) {
  const { scene, views, current, size } = props;
  const { kernel, marks, place } = scene;
  const select = useSelect();
  const leafOf = leafReader(kernel);
  const first = (current ?? 0) - ((current ?? 0) % COLUMNS);
  const count = Math.min(COLUMNS, pageCount(views[0] as RegionView) - first);
  const width = Math.min((size.width - NAMES_WIDTH) / count, 130);
  const height = Math.min((size.height - HEAD) / views.length, 96);

  function box(page: number, x: number, { first: row, rows, leaf }: Run) {
    const addresses = views.slice(row, row + rows).map((view) => pageAddress(view, page));
    const isAt = (address: bigint) => addresses.includes(address & -4096n);
    const isMarked =
      [...marks.of("address")].some(isAt) ||
      (leaf && (marks.has("frame", leaf.frame) || marks.has("entry", leaf.key)));
    const lines = linesOf(scene, leaf, Math.floor((rows * height - 8) / LINE));
    const y = HEAD + row * height;
    const about = `Page ${page} of ${nameOfView(scene, views[row] as RegionView)[0]}: ${describe(scene, leaf)}`;
    return (
      <g
        key={row}
        className={classes("shape", isAt(place.address) && "selected", isMarked && "changed")}
        {...toned(toneOf(scene, leaf, row === 0))}
        {...pressable(about, () => select.address(addresses[0] as bigint))}
      >
        <title>{about}</title>
        <rect x={x + 3} y={y + 2} width={width - 6} height={rows * height - 5} rx={6} />
        {lines.map((line, i) => (
          <text
            key={line}
            className={(leaf && ["number", "keys"][i]) || "small"}
            x={x + width / 2}
            y={y + (rows * height - LINE * (lines.length - 1)) / 2 + LINE * i}
          >
            {line}
          </text>
        ))}
      </g>
    );
  }

  return (
    <>
      {views.map((view, row) => {
        const [name, kind] = nameOfView(scene, view);
        const y = HEAD + (row + 0.5) * height;
        return (
          <g key={view.start} className="row-name">
            {row > 0 && (
              <path className="rule" d={`M0,${HEAD + row * height - 0.5}H${size.width}`} />
            )}
            <text y={height > 28 ? y - 7 : y}>{name}</text>
            {height > 28 && (
              <text className="small" y={y + 7}>
                {kind}
              </text>
            )}
          </g>
        );
      })}
      {Array.from({ length: count }, (_, column) => first + column).map((page) => {
        const x = NAMES_WIDTH + (page - first) * width;
        return (
          <g key={page}>
            <text className="more" x={x + width / 2} y={HEAD / 2}>
              page {formatCount(page)}
            </text>
            {runsOf(views, page, leafOf).map((run) => box(page, x, run))}
          </g>
        );
      })}
    </>
  );
}

function Switches({ scene }: { scene: Scene }) {
  const { table } = scene.kernel;
  const job = jobOf(scene.kernel);
  const kept = table.get("region.kept");
  return (
    <div className="chip-row">
      <h3>Switches</h3>
      {Object.entries(SWITCHES).map(([flag, [name, about]]) => {
        const isOn = part("region.flags", flag, table.get("region.flags")) === 1;
        const Icon = isOn ? Check : Minus;
        return (
          <span
            key={flag}
            className="chip"
            title={about}
            {...toned(isOn ? TONES.data : TONES.absent)}
          >
            <Icon role="img" aria-label={isOn ? "on" : "off"} /> {name}
            {flag === "no_free" && kept > 0n && `: ${formatCount(kept)} kept`}
          </span>
        );
      })}
      {job !== "none" && (
        <span className="chip" {...toned(TONES.busy)}>
          <b>{job}</b> {plural(table.get("region.unfinished"), "table")} left,{" "}
          {formatCount(table.get("region.unclaimed"))} unclaimed
        </span>
      )}
    </div>
  );
}

export function SnapshotsView({ scene }: { scene: Scene }) {
  const { kernel, marks, place } = scene;
  const select = useSelect();
  const views = regionViews(kernel);
  const region = views[0] as RegionView;
  const current = pageIn(
    views.find((view) => contains(view, place.address)) ?? region,
    place.address,
  );
  const leafOf = leafReader(kernel);
  const leafAt = (page: number) => leafOf(pageAddress(region, page));
  return (
    <div className="system-column">
      <Switches scene={scene} />
      <div className="system-part snapshot-rows">
        <div className="part-head">
          <h3>
            <Term name="region">Region</Term> and <Term name="snapshot">snapshots</Term>{" "}
            <span className="muted">
              each frame with its <Term name="reference count" /> and first word
            </span>
          </h3>
          <Legend tones={LEGEND} />
        </div>
        <Drawing className="snapshot-matrix" label="The frames of the region and its snapshots">
          {(size) => <Matrix scene={scene} views={views} current={current} size={size} />}
        </Drawing>
      </div>
      {pageCount(region) > COLUMNS && (
        <Cells
          className="region-map"
          heading={<>The region’s {formatCount(pageCount(region))} pages</>}
          label="The region’s pages"
          count={pageCount(region)}
          current={current}
          cellAt={(page) => ({ tone: toneOf(scene, leafAt(page), true), title: String(page) })}
          isMarked={(page) => marks.has("entry", leafAt(page)?.key ?? -1n)}
          describe={(page) => `Page ${page}: ${describe(scene, leafAt(page))}`}
          onPick={(page) => select.address(pageAddress(region, page))}
        />
      )}
    </div>
  );
}
