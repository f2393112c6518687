import { sum } from "d3-array";
import { useMemo } from "react";
import { covers, type Mishap, mishapIn, reservationsIn } from "../../kernel/claims";
import type { Kernel } from "../../kernel/kernel";
import { PAGE } from "../../kernel/paging";
import {
  claimedRuns,
  isInOverflowZone,
  RESERVED,
  superblockOf,
  superblockRange,
} from "../../kernel/superblocks";
import { setZoom, useArrangement } from "../../store/arrangement";
import { useGdb } from "../../store/gdb";
import type { Scene } from "../../store/scene";
import { selectAddress } from "../../store/store";
import { formatAddress, formatBytes, formatCount, plural } from "../../text/format";
import { formatValue } from "../../text/values";
import { Canvas, type Point } from "../../widgets/Canvas";
import { type Choice, Segmented } from "../../widgets/controls";
import type { Size } from "../../widgets/Sized";
import { Term } from "../../widgets/Tip";
import { type Span, useZoom } from "../../widgets/useZoom";
import { Layer } from "./Layer";
import { FEWEST, paintSuperblocks, scaleFor } from "./paintSuperblocks";

type Preset = "near" | "claimed" | "all";

/** Who wrote a 254 is looked for in so many of the latest steps. */
const LOOK_BACK = 512;
/** In the narrower picture, a superblock must still have room for its 254. */
const FEWEST_BESIDE_GDB = 16;

function presetSpan(preset: Preset, kernel: Kernel, followed: number | null, fewest: number): Span {
  const total = kernel.geometry.superblockCount;
  const last = claimedRuns(kernel).at(-1);
  if (preset === "all") return [0, total];
  if (preset === "claimed")
    return [0, Math.min(total, Math.max(fewest, last ? last.first + last.count + 2 : 0))];
  const first = Math.min(Math.floor((followed ?? 0) / fewest) * fewest, total - fewest);
  return [first, first + fewest];
}

function describeMishap(
  kernel: Kernel,
  { kind, core, superblock, found, returned }: Mishap,
): string {
  const other =
    found === RESERVED ? "another core’s 254" : formatValue(kernel, "owner", BigInt(found));
  if (kind === "overwritten") return `Core ${core} wrote over ${other} in superblock ${superblock}`;
  const count = sum(returned, (each) => each.count);
  return `Core ${core} lost superblock ${superblock} to ${other}${count ? `, and gave back ${plural(count, "other")}` : ""}`;
}

export function SuperblocksLayer({ scene }: { scene: Scene }) {
  const { kernel, place, marks, moment, position, recording } = scene;
  const { superblockCount: total, superblockSize } = kernel.geometry;
  const choice = useArrangement(({ zoom }) => zoom);
  const runs = claimedRuns(kernel);
  const followed = superblockOf(kernel, place.address);
  const marked = [...marks.of("superblock")].slice(0, FEWEST).map(Number);
  const hasReserved = runs.some((run) => run.owner === RESERVED);
  const reservations = reservationsIn(
    hasReserved ? recording.steps.slice(position - LOOK_BACK, position) : [],
  );
  const mishap = mishapIn(moment.past);
  const fewest = useGdb(({ phase }) => (phase === "closed" ? FEWEST : FEWEST_BESIDE_GDB));
  const span =
    typeof choice === "string" ? presetSpan(choice, kernel, marked[0] ?? followed, fewest) : choice;
  const zoomable = useZoom(span, total, setZoom);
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
  function ownerOf(index: number): string {
    const owner = kernel.table.get("superblock.owner", index);
    const reserver = Number(owner) === RESERVED && reservations.find((each) => covers(each, index));
    return formatValue(kernel, "owner", owner) + (reserver ? ` by core ${reserver.core}` : "");
  }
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
        mishap ? (
          <strong className="failed" data-testid="mishap">
            {describeMishap(kernel, mishap)}
          </strong>
        ) : (
          <>
            {formatCount(sum(runs, (run) => run.count))} claimed, {formatBytes(superblockSize)} each
            {followed !== null && <span className="if-wide">, numbered by owner</span>}
            {hasReserved && (
              <>
                {" "}
                · 254 is <Term name="reserved" />
              </>
            )}
            {followed === null && (
              <span className="if-wide">
                {" "}
                · the address lies{" "}
                {isInOverflowZone(kernel, place.address) ? (
                  <>
                    in the <Term name="overflow zone" />
                  </>
                ) : (
                  "outside"
                )}
              </span>
            )}
          </>
        )
      }
      tools={
        <Segmented label="Zoom" choices={choices} value={choice as Preset} onChange={setZoom} />
      }
    >
      <div ref={zoomable}>
        <Canvas
          className="superblocks"
          label={`Superblocks. ${spoken.join("; ") || "All are free"}`}
          paint={(brush, size) =>
            paintSuperblocks(brush, size, { span, runs, outlined, reservations, mishap })
          }
          dependsOn={[runs, ...span, outlined.join(), JSON.stringify(mishap)]}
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
