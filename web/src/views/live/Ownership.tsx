// Who owns the address space: superblocks by core, or the baseline's one tree and its lock.

import { sum } from "d3-array";
import type { Kernel } from "../../kernel/kernel";
import { readLock } from "../../kernel/locks";
import { claimedRuns, RESERVED } from "../../kernel/superblocks";
import { vmaTree } from "../../kernel/trees";
import { formatCores, formatCount, plural } from "../../text/format";
import { Brush, Canvas, centreOf } from "../../widgets/Canvas";
import type { Size } from "../../widgets/Sized";

const FEWEST_SHOWN = 32;
const LABELLED_CELL = 15;

function paintCell(
  brush: Brush,
  size: Size,
  cells: number,
  index: number,
  look: { text: string; colour: string | null },
): void {
  const pitch = size.width / cells;
  const box = {
    x: index * pitch,
    y: 0,
    width: pitch > 4 ? pitch - 2 : Math.max(pitch, 1),
    height: size.height,
  };
  brush.fill(box, look.colour ?? "vacant", 3);
  if (pitch >= LABELLED_CELL)
    brush.text(look.text, centreOf(box), look.colour ? "on-core" : "muted", 10);
}

function Superblocks({ kernel }: { kernel: Kernel }) {
  const runs = claimedRuns(kernel);
  const end = sum(runs.slice(-1), ({ first, count }) => first + count);
  // The scale grows in strides, so that the cells stand still most of the time.
  const cells = Math.min(
    kernel.geometry.superblockCount,
    Math.ceil((end + 1) / FEWEST_SHOWN) * FEWEST_SHOWN,
  );
  const summary = `${formatCount(sum(runs, ({ count }) => count))} claimed, numbered by owner; the first ${formatCount(cells)} are shown`;
  const owners = [...kernel.table.column("superblock.owner")];
  function paint(brush: Brush, size: Size): void {
    if (cells > size.width / 4) brush.fill({ x: 0, y: 0, ...size }, "vacant");
    else
      for (let index = 0; index < cells; index++)
        paintCell(brush, size, cells, index, { text: "", colour: null });
    for (const [index, owner] of owners) {
      const colour = owner < RESERVED ? Brush.core(Number(owner)) : "mark";
      paintCell(brush, size, cells, Number(index), { text: String(owner), colour });
    }
  }
  return (
    <section className="panel ownership" aria-label="Superblocks">
      <h3>
        Superblocks <span className="muted">{summary}</span>
      </h3>
      <Canvas className="cells" label={summary} paint={paint} dependsOn={[owners.join()]} />
    </section>
  );
}

function OneLock({ kernel }: { kernel: Kernel }) {
  const { cores, outsideBucket } = kernel.geometry;
  const tree = vmaTree(outsideBucket);
  const { writer, readers, waiters } = readLock(kernel, tree);
  const holders = writer === null ? readers : [writer];
  const summary = `${plural(kernel.table.get("tree.count", tree), "VMA")}; its lock is held by ${formatCores(holders)} (green) and awaited by ${formatCores(waiters, 0)} (red)`;
  function paint(brush: Brush, size: Size): void {
    for (let core = 0; core < cores; core++) {
      const colour = holders.includes(core) ? "good" : waiters.includes(core) ? "bad" : null;
      paintCell(brush, size, Math.max(cores, FEWEST_SHOWN), core, { text: String(core), colour });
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
  return kernel.geometry.isBaseline ? <OneLock kernel={kernel} /> : <Superblocks kernel={kernel} />;
}
