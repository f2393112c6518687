import type { KeyboardEvent } from "react";
import { childUses, type FrameUse, frameNumber, ROW_FRAMES } from "../../kernel/frames";
import type { Picture } from "../../kernel/picture";
import { Grid } from "../../layout/grid";
import { type Box, type Brush, Canvas, grow } from "../../widgets/Canvas";
import type { Size } from "../../widgets/Sized";
import { useSelect } from "./selecting";

const MARGIN = 2;
const FILLED: FrameUse[] = ["data", "table", "heap", "lent"];
const ARROWS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -ROW_FRAMES,
  ArrowDown: ROW_FRAMES,
};

/** Each use has a shape as well as a colour. The legend in frames.css repeats them. */
function paintFrame(brush: Brush, cell: Box, use: FrameUse): void {
  const box = { ...cell, width: cell.width - 1, height: cell.height - 2 };
  const band = (from: number, share: number) => ({
    ...box,
    y: box.y + from * box.height,
    height: share * box.height,
  });
  if (use === "absent") return;
  brush.fill(box, FILLED.includes(use) ? `use-${use}` : "vacant");
  if (use === "heap") brush.fill(band(0.6, 0.16), "surface");
  if (use === "lent")
    brush.fill({ ...band(0.12, 0.26), x: box.x + box.width / 3, width: box.width / 3 }, "surface");
  if (use === "pooled") brush.fill(band(0.8, 0.2), "use-pooled");
  if (use === "table") brush.fill(band(0.22, 0.16), "surface");
  if (use === "kernel") brush.fill(band(0.35, 0.65), "use-kernel");
  if (use === "taken") brush.fill(band(0, 0.65), "use-taken");
}

interface FrameBitsProps {
  scene: Picture;
  child: number;
  describe(number: number): string;
}

/** One line of cells for each of the child's 64-bit rows. */
export function FrameBits({ scene, child, describe }: FrameBitsProps) {
  const { kernel, marks, place } = scene;
  const select = useSelect();
  const uses = childUses(kernel, child);
  const first = child * uses.length;
  const current = frameNumber(place.frame);
  const gridIn = (size: Size) =>
    new Grid(grow({ x: 0, y: 0, ...size }, -MARGIN), uses.length, ROW_FRAMES);
  const inChild = (index: number) => index >= 0 && index < uses.length;
  const marked = [...marks.of("frame")].map((frame) => frameNumber(frame) - first).filter(inChild);
  const chosen = place.frameChosen ? current - first : -1;

  function paint(brush: Brush, size: Size): void {
    const grid = gridIn(size);
    for (const [index, use] of uses.entries()) paintFrame(brush, grid.cell(index), use);
    for (const index of [...marked, chosen].filter(inChild)) {
      const { x, y, width, height } = grid.cell(index);
      brush.outline(
        { x: x - 1, y: y - 1, width: width + 1, height },
        marked.includes(index) ? "mark" : "ink",
        1.5,
        1.5,
      );
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    const by = ARROWS[event.key];

    if (!by) return;
    event.preventDefault();
    select.frame(Math.max(0, Math.min(current + by, kernel.geometry.frameCount - 1)));
  }

  return (
    <div
      className="frame-bits"
      role="slider"
      tabIndex={0}
      aria-label="Selected frame"
      aria-valuemin={0}
      aria-valuemax={kernel.geometry.frameCount - 1}
      aria-valuenow={current}
      aria-valuetext={describe(current)}
      onKeyDown={onKeyDown}
      // A click takes no focus, so that the arrows go on stepping through time.
      onMouseDown={(event) => event.preventDefault()}
    >
      <Canvas
        className="bits-canvas"
        label={`${uses.filter((use) => use === "free" || use === "pooled").length} of ${uses.length} frames are free`}
        paint={paint}
        dependsOn={[uses, marked.join(), chosen]}
        onPick={(point, size) => select.frame(first + gridIn(size).indexAt(point))}
        describe={(point, size) => describe(first + gridIn(size).indexAt(point))}
      />
    </div>
  );
}
