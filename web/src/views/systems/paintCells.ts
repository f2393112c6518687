import type { CellLayout } from "../../layout/cells";
import { clip } from "../../text/format";
import { type Box, Brush, grow } from "../../widgets/Canvas";
import type { Tone } from "./tones";

export interface Cell {
  tone: Tone;
  /** Short, since it is the last to go as cells shrink. */
  title: string;
  /** Takes the title's place where there is room for one line but not for two. */
  longTitle?: string;
  /** The most telling first. */
  lines?: string[];
  dirty?: boolean;
  /** It continues the cell before it. */
  joined?: boolean;
  cores?: number[];
  /** The hand, or the head of a queue, is here. */
  pointed?: boolean;
}

const LINE = 13;
const LETTER = 0.57;

function paintGround(brush: Brush, box: Box, { colour, fill }: Tone, isWordy: boolean): void {
  const radius = isWordy ? 5 : box.height > 12 ? 3 : 0;
  if (fill === "none") {
    brush.fill(box, "vacant", radius, isWordy ? 0.55 : 1);
    return;
  }
  const strengths = { soft: box.height > 12 ? 0.2 : 0.52, hatched: radius ? 0.04 : 0.22, solid: 1 };
  brush.fill(box, colour, radius, strengths[fill]);
  if (fill === "hatched" && radius) brush.hatch(grow(box, -1), `${colour}-faint`);
  if (radius) brush.outline(grow(box, -0.5), colour, radius);
}

function paintWords(brush: Brush, box: Box, cell: Cell, isWordy: boolean): void {
  const { fill } = cell.tone;
  const ink = fill === "solid" ? "on-core" : fill === "none" ? "muted" : "ink";
  const x = box.x + box.width / 2;
  const fitting = (size: number) => Math.floor((box.width - 2) / (LETTER * size));
  const lines = isWordy ? (cell.lines ?? []).slice(0, Math.floor((box.height - 5) / LINE) - 1) : [];
  const size = isWordy ? 12 : 9.5;
  if (box.height < 13 || (!isWordy && cell.title.length > fitting(size))) return;
  const top = box.y + (box.height - lines.length * LINE) / 2;
  const title = (lines.length === 1 && cell.longTitle) || cell.title;
  const aside = title === cell.title ? 0 : (cell.cores?.length ? 6 : 0) - (cell.dirty ? 6 : 0);
  brush.text(
    clip(title, fitting(size)),
    { x: x + aside, y: top },
    ink,
    title === cell.title ? size : 10.5,
  );
  for (const [i, line] of lines.entries()) {
    brush.text(clip(line, fitting(9.5)), { x, y: top + (i + 1) * LINE }, ink, 9.5);
  }
}

function paintSigns(brush: Brush, box: Box, cell: Cell, isWordy: boolean): void {
  const [side, inset] = isWordy ? [12, 2] : [Math.min(6, box.height / 2), 0];
  const corner = (x: number) => ({ x, y: box.y + inset, width: side, height: side });
  function sign(at: Box, colour: string, letter: string): void {
    brush.fill(at, colour, isWordy ? 3 : 0);
    if (isWordy) brush.text(letter, { x: at.x + side / 2, y: at.y + side / 2 }, "on-core", 9);
  }
  // On the smallest cells a corner would hide the state, so they get a line.
  if (cell.dirty && box.height < 12) brush.fill({ ...box, height: 1.5 }, "dirty");
  else if (cell.dirty) sign(corner(box.x + box.width - side - inset), "dirty", "D");
  const [core, ...others] = cell.cores ?? [];
  if (core !== undefined)
    sign(corner(box.x + inset), Brush.core(core), others.length > 0 ? "+" : String(core));
  if (cell.pointed) {
    const y = box.y + box.height / 2;
    brush.path(`M${box.x + 1},${y - 3.5}l4,3.5l-4,3.5z`, "ink", isWordy ? 2.5 : 1.5);
  }
}

export function paintCells(
  brush: Brush,
  layout: CellLayout,
  cellAt: (index: number) => Cell,
  ringAt: (index: number) => "mark" | "ink" | null,
): void {
  const { first, end, isWordy, rowLength } = layout;
  const gap = layout.cell.height > 20 ? 2 : layout.cell.height > 12 ? 1 : 0.5;
  const cells = Array.from({ length: end - first }, (_, i) => cellAt(first + i));
  const rings: [Box, string][] = [];
  for (let place = 0, run = 1; place < cells.length; place += run, run = 1) {
    while (cells[place + run]?.joined && (place + run) % rowLength !== 0) run++;
    const box = grow({ ...layout.boxOf(first + place), width: run * layout.cell.width }, -gap);
    const cell = cells[place] as Cell;
    paintGround(brush, box, cell.tone, isWordy);
    paintWords(brush, box, cell, isWordy);
    paintSigns(brush, box, cell, isWordy);
    const ring = ringAt(first + place);
    if (ring) rings.push([grow(box, gap - 1), ring]);
  }
  for (const [box, colour] of rings) brush.outline(box, colour, isWordy ? 6 : 2, 2);
}
