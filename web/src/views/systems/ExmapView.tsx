// exmap: the surface, and where the other frames of its pool are.

import { sum } from "d3-array";
import type { CSSProperties } from "react";
import { leafReader } from "../../kernel/systems/leaves";
import { pageAddress, pageCount, pageIn, surfaceOf } from "../../kernel/systems/vmcache";
import type { Scene } from "../../store/scene";
import { formatCount, plural } from "../../text/format";
import { classes } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { useSelect } from "../kernel/selecting";
import { Cells } from "./Cells";
import { Legend } from "./Legend";
import { TONES, toned } from "./tones";
import { frameText, numbersNamed, pagesNamed } from "./touched";

/** Up to so many frames, a bar has a notch between each two. */
const MOST_NOTCHES = 64;
const SURFACE_LEGEND = { absent: TONES.absent, mapped: TONES.data };
const POOL_LEGEND = { free: TONES.pooled, "held back for the shootdown": TONES.busy };

/** What the call has done so far, since a batch's one shootdown is the point of exmap. */
function batchOf({ kernel, moment: { past } }: Scene): string {
  const passed = (probe: string) => past.filter((step) => step.probe === probe);
  const [own] = numbersNamed(passed("exmap_free"), "interface");
  const heldBack = kernel.table.number("exmap_interface.waiting", own);
  const freed = heldBack + sum(numbersNamed(passed("exmap_publish"), "count"));
  const taken = sum(numbersNamed(passed("exmap_take"), "count"));
  const batches = passed("exmap_free").length;
  if (batches + taken === 0) return "";
  const parts = [
    taken > 0 && `${plural(taken, "frame")} asked for`,
    batches > 0 && `${plural(freed, "frame")} unmapped in ${plural(batches, "batch", "batches")}`,
    plural(passed("shootdown_begin").length, "shootdown"),
  ];
  return `This call so far: ${parts.filter(Boolean).join(", ")}`;
}

function Interfaces({ scene }: { scene: Scene }) {
  const { kernel, marks, moment } = scene;
  const { table } = kernel;
  const pool = table.number("exmap.pool");
  const [thief] = numbersNamed(moment.span, "thief");
  const [victim] = numbersNamed(moment.span, "victim");
  const named = [...numbersNamed(moment.span, "interface"), thief, victim];
  const width = (frames: number) => ({ width: `${(100 * frames) / (pool || 1)}%` });
  const notches = { "--notches": pool <= MOST_NOTCHES ? pool : 1 } as CSSProperties;
  const rows = Array.from({ length: table.number("exmap.interfaces") }, (_, key) => {
    const read = (name: "free" | "waiting" | "steals" | "last_victim") =>
      table.number(`exmap_interface.${name}`, key);
    const history = `${plural(read("steals"), "steal")}, last from ${read("last_victim")}`;
    const stealing =
      key === thief ? `steals from ${victim}` : key === victim && `loses to ${thief}`;
    const isMarked = named.includes(key) || marks.has("exmap_interface", key);
    return {
      key,
      free: read("free"),
      waiting: read("waiting"),
      isMarked,
      note: stealing || (read("steals") > 0 && history),
    };
  });
  return (
    <div className="system-part interfaces">
      <div className="part-head">
        <h3>
          Free lists of the <Term name="interface">interfaces</Term>
        </h3>
        <Legend tones={POOL_LEGEND} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <ul className="scrolling" tabIndex={0} aria-label="Interfaces">
        {rows.map(({ key, free, waiting, isMarked, note }) => (
          <li key={key} className={classes(isMarked && "changed")}>
            <b>{key}</b>
            <span className="frame-bar" style={notches}>
              <span style={width(free)}>
                <i {...toned(TONES.pooled)} />
              </span>
              <span style={width(waiting)}>
                <i {...toned(TONES.busy)} />
              </span>
            </span>
            <span>
              {formatCount(free)} free{waiting > 0 && ` + ${formatCount(waiting)}`}
            </span>
            <span className="muted">{note}</span>
          </li>
        ))}
      </ul>
      <p className="part-foot">{batchOf(scene)}</p>
    </div>
  );
}

export function ExmapView({ scene }: { scene: Scene }) {
  const { kernel, marks, place } = scene;
  const select = useSelect();
  const surface = surfaceOf(kernel);
  const leafOf = leafReader(kernel);
  const leafAt = (page: number) => leafOf(pageAddress(surface, page));
  const named = pagesNamed(scene, surface);
  return (
    <div className="system-column">
      <Cells
        heading={
          <>
            <Term name="surface">Surface</Term>{" "}
            <span className="muted">{plural(pageCount(surface), "page")}</span>
          </>
        }
        legend={<Legend tones={SURFACE_LEGEND} />}
        label="exmap’s surface"
        count={pageCount(surface)}
        current={pageIn(surface, place.address)}
        cellAt={(page) => {
          const leaf = leafAt(page);
          const lines = leaf ? [frameText(leaf.frame)] : [];
          return { tone: leaf ? TONES.data : TONES.absent, title: String(page), lines };
        }}
        isMarked={(page) => named.has(page) || marks.has("entry", leafAt(page)?.key ?? -1n)}
        describe={(page) => {
          const leaf = leafAt(page);
          return `Page ${page}: ${leaf ? `in frame ${frameText(leaf.frame)}` : "absent, so an access fails"}`;
        }}
        onPick={(page) => select.address(pageAddress(surface, page))}
      />
      <Interfaces scene={scene} />
    </div>
  );
}
