// Pages, entries and frames in three columns, joined by arrows.

import { flippedFrames } from "../../kernel/focus";
import { frameAddress } from "../../kernel/frames";
import { chooseFrames, choosePages, type PageRow } from "../../layout/basics";
import type { Scene } from "../../store/scene";
import { plural } from "../../text/format";
import type { Size } from "../../widgets/Sized";
import { argument } from "../../wire/steps";
import type { Tone } from "./actor";
import { Frame } from "./Frame";
import { Mapping } from "./Mapping";
import { PageAndEntry } from "./PageAndEntry";
import { Bypass, Skipped } from "./shapes";

const ROW = { least: 42, most: 74, gap: 6, skip: 18 };
/** Each column's left edge and width, as shares of the whole. basics.css has the same. */
const COLUMNS = {
  mapping: [0, 0.135],
  page: [0.15, 0.24],
  entry: [0.465, 0.19],
  frame: [0.78, 0.215],
} as const;

/** Stacks rows, with a space where some are left out. */
function stack<T extends { skipped: number | bigint }>(items: T[], room: number) {
  const spaces = items.filter(({ skipped }) => skipped > 0).length * ROW.skip;
  const pitch = Math.min(ROW.most, (room - spaces - 4) / items.length);
  let y = 4 - pitch;
  return items.map((item) => {
    y += pitch + (item.skipped > 0 ? ROW.skip : 0);
    return { ...item, y, height: pitch - ROW.gap };
  });
}

/** The frames of the pages shown, and those that the call has taken or given back. */
function framesOfInterest(scene: Scene, rows: PageRow[]): bigint[] {
  const { place, moment } = scene;
  const named = [...moment.past, ...moment.future].flatMap((step) => {
    const frame = step.spec.plain ? argument(step, "frame") : undefined;
    const freed = step.changes.filter(
      (change) => change.field === "frame_row.bits" && change.after < change.before,
    );
    return frame === undefined ? freed.flatMap(flippedFrames) : [frame];
  });
  const behind = rows.map((row) => row.frame).filter((frame) => frame !== null);
  return [...(place.frameChosen ? [place.frame] : []), ...behind, ...named.slice(0, rows.length)];
}

export function Diagram({ scene, size, tone }: { scene: Scene; size: Size; tone: Tone }) {
  const { kernel, place, focus } = scene;
  const selected = !scene.follows;
  const room = Math.max(3, Math.floor((size.height - ROW.skip) / ROW.least));
  const rows = stack(choosePages(kernel, place.address, focus.range, room), size.height);
  const frames = stack(
    chooseFrames(kernel, framesOfInterest(scene, rows), rows.length),
    size.height,
  );
  const boxIn = (column: keyof typeof COLUMNS, { y, height }: { y: number; height: number }) => {
    const [left, share] = COLUMNS[column];
    return { x: left * size.width, width: share * size.width, y, height };
  };
  const inHand = rows.find(
    ({ page, size }) => page <= place.address && place.address < page + size,
  );
  const pageInHand = selected || tone !== "neutral" ? inHand?.page : null;
  const staleFrame = scene.staleAccess?.frame;
  const frameInHand = selected || tone === "reached" ? inHand?.frame : staleFrame;
  const bypassed =
    inHand && !selected && frames.find(({ number }) => frameAddress(number) === staleFrame);

  return (
    <>
      {rows.map((first, index) => {
        const { vma } = first;
        if (!vma || rows[index - 1]?.vma?.key === vma.key) return null;
        const last = rows.findLast((row) => row.vma?.key === vma.key) ?? first;
        const box = boxIn("mapping", { y: first.y, height: last.y + last.height - first.y });
        return <Mapping key={vma.key} scene={scene} vma={vma} box={box} tone={tone} />;
      })}
      {rows.map((row) => {
        const target = frames.find(({ number }) => frameAddress(number) === row.frame);
        const boxes = {
          page: boxIn("page", row),
          entry: boxIn("entry", row),
          frame: target && boxIn("frame", target),
        };
        return (
          <PageAndEntry
            key={row.page}
            scene={scene}
            row={row}
            boxes={boxes}
            tone={row.page === pageInHand ? tone : null}
          />
        );
      })}
      {bypassed && (
        <Bypass
          from={boxIn("page", inHand)}
          under={boxIn("entry", inHand)}
          to={boxIn("frame", bypassed)}
        />
      )}
      {frames.map(({ number, count, skipped, ...row }) => (
        <g key={number}>
          {skipped > 0 && <Skipped above={boxIn("frame", row)} text={plural(skipped, "frame")} />}
          <Frame
            scene={scene}
            number={number}
            count={count}
            box={boxIn("frame", row)}
            tone={frameAddress(number) === frameInHand ? tone : null}
          />
        </g>
      ))}
    </>
  );
}
