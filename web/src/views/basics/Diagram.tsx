// Pages, entries and frames in three columns, joined by arrows.

import { linkHorizontal } from "d3-shape";
import { flippedFrames } from "../../kernel/focus";
import { type FrameUse, frameAddress, frameUse, mapperOf } from "../../kernel/frames";
import { contains } from "../../kernel/kernel";
import { frameOf, hasFlag, pageOf } from "../../kernel/paging";
import { chooseFrames, choosePages, type PageRow } from "../../layout/basics";
import type { Scene } from "../../store/scene";
import { select, selectAddress, usePage } from "../../store/store";
import {
  clip,
  formatAddress,
  formatBytes,
  formatWord,
  hex,
  plainProt,
  plural,
} from "../../text/format";
import type { Box } from "../../widgets/Canvas";
import { classes, pressable } from "../../widgets/controls";
import type { Size } from "../../widgets/Sized";
import { argument } from "../../wire/steps";
import type { Tone } from "./actor";

const ROW = { least: 42, most: 74, gap: 6, skip: 18 };
/** Each column's left edge and width, as shares of the whole. basics.css has the same. */
const COLUMNS = {
  mapping: [0, 0.135],
  page: [0.15, 0.24],
  entry: [0.465, 0.19],
  frame: [0.78, 0.215],
} as const;
const TONE_TAGS: Partial<Record<Tone, string>> = {
  fault: "page fault!",
  refused: "refused",
  allowed: "allowed",
};
const curve = linkHorizontal();

type Row = PageRow & { y: number; height: number };

/** Stacks rows, with a space where some are left out. */
function stack<T>(items: T[], skips: (item: T, index: number) => boolean, room: number) {
  const spaces = items.filter(skips).length * ROW.skip;
  const pitch = Math.min(ROW.most, (room - spaces - 4) / items.length);
  let y = 4 - pitch;
  return items.map((item, index) => {
    y += pitch + (skips(item, index) ? ROW.skip : 0);
    return { ...item, y, height: pitch - ROW.gap };
  });
}

function Cell({ box, top, bottom }: { box: Box; top: string; bottom?: string }) {
  const middle = box.y + box.height / 2;
  const room = Math.floor((box.width - 16) / 6.4);
  const twoLines = bottom !== undefined && box.height >= 30;
  return (
    <>
      <rect {...box} rx={8} />
      <text className="top" x={box.x + 12} y={twoLines ? middle - 8 : middle}>
        {clip(top, room)}
      </text>
      {twoLines && (
        <text className="bottom" x={box.x + 12} y={middle + 9}>
          {clip(bottom, room)}
        </text>
      )}
    </>
  );
}

function Arrow({ from, to, kind }: { from: Box; to: Box; kind: string }) {
  const source: [number, number] = [from.x + from.width + 2, from.y + from.height / 2];
  const [x, y] = [to.x - 3, to.y + to.height / 2];
  return (
    <g className={`arrow ${kind}`}>
      <path d={curve({ source, target: [x - 7, y] }) ?? ""} />
      <path className="head" d={`M${x},${y}l-9,-5v10z`} />
    </g>
  );
}

function Mapping({ scene, rows, box, tone }: { scene: Scene; rows: Row[]; box: Box; tone: Tone }) {
  const vma = rows[0]?.vma;
  if (!vma) return null;
  const right = box.x + box.width;
  const name = scene.label(vma.start);
  const lines = [
    ...(name ? [clip(name, 12)] : []),
    formatBytes(vma.end - vma.start),
    plainProt(vma.prot),
  ];
  const shown = name && box.height < 48 ? [lines[0], lines[2]] : lines;
  const judged = contains(vma, scene.place.address) && (tone === "allowed" || tone === "refused");
  return (
    <g
      className={classes("mapping", scene.marks.has("node", vma.key) && "changed", judged && tone)}
      data-mapping={hex(vma.start)}
    >
      <path d={`M${right + 6},${box.y + 1}h-2q-5,0 -5,5v${box.height - 12}q0,5 5,5h2`} />
      {shown.map((line, index) => (
        <text
          key={line}
          className={index ? "bottom" : "name"}
          x={right - 10}
          y={box.y + box.height / 2 + (index - (shown.length - 1) / 2) * 16}
        >
          {line}
        </text>
      ))}
    </g>
  );
}

function frameText(scene: Scene, frame: bigint, use: FrameUse): string {
  if (use === "free") return "free";
  if (use === "taken") return "just taken";
  if (use !== "data")
    return {
      kernel: "the kernel’s",
      table: "page table",
      absent: "no memory here",
    }[use];
  const { table } = scene.kernel;
  const wanted = scene.place.walk.physical;
  let word = wanted !== null && pageOf(wanted) === frame ? wanted & -8n : frame;
  for (let at = frame; !table.get("word.value", word) && at < frame + 4096n; at += 8n) {
    if (table.column("word.value").has(at)) word = at;
  }
  const value = table.get("word.value", word);
  const page = mapperOf(scene.kernel, frame)?.address;
  const owner = page === undefined ? null : scene.label(page);
  return `${owner ? `${owner}: ` : ""}${value ? `holds ${formatWord(value)}` : "all zeros"}`;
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
  const behind = rows
    .map((row) => frameOf(row.entry?.value ?? 0n))
    .filter((frame) => frame !== null);
  return [...(place.frameChosen ? [place.frame] : []), ...behind, ...named.slice(0, rows.length)];
}

export function Diagram({ scene, size, tone }: { scene: Scene; size: Size; tone: Tone }) {
  const { kernel, place, focus, marks, moment } = scene;
  const selection = usePage((page) => page.selection);
  const room = Math.max(3, Math.floor((size.height - ROW.skip) / ROW.least));
  const pages = choosePages(kernel, place.address, focus.range, room);
  const rows = stack(pages, (row) => row.skipped > 0n, size.height);
  const numbers = chooseFrames(kernel, framesOfInterest(scene, pages), rows.length);
  const frames = stack(
    numbers.map((number) => ({ number, frame: frameAddress(number) })),
    ({ number }, index) => index > 0 && numbers[index - 1] !== number - 1,
    size.height,
  );
  const boxIn = (
    column: keyof typeof COLUMNS,
    { y, height }: { y: number; height: number },
  ): Box => ({
    x: COLUMNS[column][0] * size.width,
    width: COLUMNS[column][1] * size.width,
    y,
    height,
  });
  const inHand = (row: Row) =>
    (selection !== null || tone !== "neutral") && row.page === pageOf(place.address);
  // Pages that a call has named count as its own, also while no mapping has them.
  const inRange = (row: Row) =>
    moment.lead?.probe !== "call_end" &&
    focus.range !== null &&
    contains(focus.range, row.page) &&
    marks.of("size").size > 0;
  const mappings = Map.groupBy(rows, (row) => row.vma?.key);

  return (
    <>
      {[...mappings].map(([key, members]) => {
        const [first, last] = [members[0] as Row, members.at(-1) as Row];
        const box = boxIn("mapping", { y: first.y, height: last.y + last.height - first.y });
        return <Mapping key={String(key)} scene={scene} rows={members} box={box} tone={tone} />;
      })}
      {rows.map((row) => {
        const { page, vma, entry } = row;
        const [pageBox, entryBox] = [boxIn("page", row), boxIn("entry", row)];
        const target = frames.find(({ frame }) => frame === entry?.frame);
        const lit = inHand(row) ? tone : null;
        const name = vma ? (scene.label(page) ?? "mapped") : "not mapped";
        const leadsTo = entry?.frame
          ? entry.present
            ? `frame ${hex(entry.frame)}`
            : "switched off"
          : "empty";
        const rights = entry?.present
          ? hasFlag(entry.value, "writable")
            ? "read + write"
            : "read only"
          : undefined;
        const tag = lit && TONE_TAGS[lit];
        const tagBox = lit === "fault" ? entryBox : pageBox;
        return (
          <g key={page} data-page={hex(page)}>
            {row.skipped > 0n && (
              <text className="skipped" x={pageBox.x + 12} y={row.y - (ROW.skip + ROW.gap) / 2}>
                ⋮ {plural(row.skipped, "page")}
              </text>
            )}
            <Arrow
              from={pageBox}
              to={entryBox}
              kind={lit && lit !== "neutral" && lit !== "allowed" ? `lit ${lit}` : "faint"}
            />
            {target && (
              <Arrow
                from={entryBox}
                to={boxIn("frame", target)}
                kind={entry?.present ? (lit === "reached" ? "lit reached" : "solid") : "off"}
              />
            )}
            <g
              className={classes(
                "cell page",
                vma ? "mapped" : "vacant",
                inRange(row) && "changed",
                lit && `in-hand ${lit}`,
              )}
              {...pressable(`Page ${formatAddress(page)}, ${name}; its entry: ${leadsTo}`, () =>
                selectAddress(page),
              )}
            >
              <Cell box={pageBox} top={name} bottom={formatAddress(page)} />
            </g>
            <g
              className={classes(
                "cell entry",
                entry?.present ? "filled" : "vacant",
                entry && marks.has("entry", entry.key) && tone === "neutral" && "changed",
                lit && lit !== "allowed" && `in-hand ${lit}`,
              )}
            >
              <Cell box={entryBox} top={leadsTo} bottom={rights} />
            </g>
            {tag && (
              <g
                className={`tag ${lit}`}
                transform={`translate(${tagBox.x + tagBox.width - 44},${row.y})`}
              >
                <rect x={-40} y={-6} width={80} height={19} rx={9.5} />
                <text y={4}>{tag}</text>
              </g>
            )}
          </g>
        );
      })}
      {frames.map((each, index) => {
        const { number, frame } = each;
        const use = frameUse(kernel, number);
        const box = boxIn("frame", each);
        const text = frameText(scene, frame, use);
        const reached =
          frame === place.walk.leaf?.frame && (tone === "reached" || selection !== null);
        return (
          <g key={number} data-frame={hex(frame)}>
            {index > 0 && numbers[index - 1] !== number - 1 && (
              <text className="skipped" x={box.x + 12} y={box.y - (ROW.skip + ROW.gap) / 2}>
                ⋮ {plural(number - (numbers[index - 1] ?? 0) - 1, "frame")}
              </text>
            )}
            <g
              className={classes(
                "cell frame",
                use === "free" ? "vacant" : use,
                marks.has("frame", frame) && "changed",
                reached && `in-hand ${tone}`,
              )}
              {...pressable(`Frame ${hex(frame)}, ${text}`, () =>
                select({ kind: "frame", value: frame }),
              )}
            >
              <Cell box={box} top={text} bottom={hex(frame)} />
            </g>
          </g>
        );
      })}
    </>
  );
}
