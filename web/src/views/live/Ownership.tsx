// Who owns the address space: superblocks by core, or the baseline's one tree and its lock.

import { range, sum } from "d3-array";
import type { Kernel } from "../../kernel/kernel";
import { readLock } from "../../kernel/locks";
import { claimedRuns, RESERVED } from "../../kernel/superblocks";
import { vmaTree } from "../../kernel/trees";
import { formatCores, formatCount, plural } from "../../text/format";
import { formatValue } from "../../text/values";
import { type Box, Brush, Canvas, centreOf, type Point } from "../../widgets/Canvas";
import type { Size } from "../../widgets/Sized";

/** The scale grows by this many cells, so that they stand still most of the time. */
const STRIDE = 32;
const LABELLED_CELL = 15;
const LETTER = 6.5;
const SEPARATE_CELL = 4;
const WORDED_CELL = 100;

/** Cells that would be too narrow for a number go on two lines. */
function columnsFor(cells: number, size: Size): number {
  return size.width / cells < LABELLED_CELL ? Math.ceil(cells / 2) : cells;
}

function cellBox(size: Size, cells: number, index: number): Box {
  const columns = columnsFor(cells, size);
  const [pitch, line] = [size.width / columns, (size.height + 2) / Math.ceil(cells / columns)];
  const width = pitch > SEPARATE_CELL ? pitch - 2 : Math.max(pitch, 1);
  return {
    x: (index % columns) * pitch,
    y: Math.floor(index / columns) * line,
    width,
    height: line - 2,
  };
}

function paintCell(brush: Brush, box: Box, text: string, colour: string | null): void {
  brush.fill(box, colour ?? "vacant", 3);
  if (box.width + 2 >= Math.max(LABELLED_CELL, text.length * LETTER))
    brush.text(text, centreOf(box), colour ? "on-core" : "muted", 10);
}

function cellsShown(kernel: Kernel): number {
  const end = sum(claimedRuns(kernel).slice(-1), ({ first, count }) => first + count);
  return Math.min(kernel.geometry.superblockCount, Math.ceil((end + 1) / STRIDE) * STRIDE);
}

function summariseOwners(kernel: Kernel): string {
  const claimed = formatCount(kernel.table.column("superblock.owner").size);
  return `${claimed} claimed, numbered by owner; the first ${formatCount(cellsShown(kernel))} are shown`;
}

export function OwnerCells({ kernel }: { kernel: Kernel }) {
  const cells = cellsShown(kernel);
  const owners = [...kernel.table.column("superblock.owner")];
  function paint(brush: Brush, size: Size): void {
    if (cellBox(size, cells, 0).width <= SEPARATE_CELL)
      brush.fill({ x: 0, y: 0, ...size }, "vacant");
    else for (const index of range(cells)) brush.fill(cellBox(size, cells, index), "vacant", 3);
    for (const [index, owner] of owners) {
      const colour = owner < RESERVED ? Brush.core(Number(owner)) : "muted";
      paintCell(brush, cellBox(size, cells, Number(index)), String(owner), colour);
    }
  }
  function describe({ x, y }: Point, size: Size): string {
    const columns = columnsFor(cells, size);
    const line = Math.floor((y / size.height) * Math.ceil(cells / columns));
    const index = line * columns + Math.floor((x / size.width) * columns);
    return `superblock ${index}: ${formatValue(kernel, "owner", kernel.table.get("superblock.owner", index))}`;
  }
  return (
    <Canvas
      className="cells"
      label={`Superblocks: ${summariseOwners(kernel)}`}
      paint={paint}
      describe={describe}
      dependsOn={[owners.join()]}
    />
  );
}

function OneLock({ kernel }: { kernel: Kernel }) {
  const { cores, outsideBucket } = kernel.geometry;
  const tree = vmaTree(outsideBucket);
  const { writer, readers, waiters } = readLock(kernel, tree);
  const holders = writer === null ? readers : [writer];
  const summary = `${plural(kernel.table.get("tree.count", tree), "VMA")}; its lock is held by ${formatCores(holders)} and awaited by ${formatCores(waiters, 0)}`;
  function paint(brush: Brush, size: Size): void {
    for (const core of range(cores)) {
      const box = cellBox(size, cores, core);
      const [does, colour] = holders.includes(core)
        ? ["holds it", "good"]
        : waiters.includes(core)
          ? ["waits", "bad"]
          : ["", null];
      paintCell(
        brush,
        box,
        box.width < WORDED_CELL ? String(core) : `core ${core} ${does}`,
        colour,
      );
    }
  }
  return (
    <section className="panel ownership" aria-label="The one VMA tree">
      <h3>
        One VMA tree for all cores <span className="muted">{summary}</span>
      </h3>
      <Canvas className="cells" label={summary} paint={paint} />
    </section>
  );
}

export function Ownership({ kernel }: { kernel: Kernel }) {
  if (kernel.geometry.isBaseline) return <OneLock kernel={kernel} />;
  return (
    <section className="panel ownership" aria-label="Superblocks">
      <h3>
        Superblocks <span className="muted">{summariseOwners(kernel)}</span>
      </h3>
      <OwnerCells kernel={kernel} />
    </section>
  );
}
