import type { KeyboardEvent } from "react";
import {
  childUses,
  type FrameUse,
  frameAddress,
  frameNumber,
  ROW_FRAMES,
} from "../../kernel/frames";
import { Grid } from "../../layout/grid";
import type { Scene } from "../../store/scene";
import { select } from "../../store/store";
import { type Box, type Brush, Canvas, grow } from "../../widgets/Canvas";
import type { Size } from "../../widgets/Sized";

const MARGIN = 2;
const ARROWS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -ROW_FRAMES,
  ArrowDown: ROW_FRAMES,
};

export function selectFrame(number: number): void {
  select({ kind: "frame", value: frameAddress(number) });
}

/** Each use has a shape as well as a colour. The legend in frames.css repeats them. */
function paintFrame(brush: Brush, cell: Box, use: FrameUse): void {
  const box = { ...cell, width: cell.width - 1, height: cell.height - 2 };
  const band = (from: number, share: number) => ({
    ...box,
    y: box.y + from * box.height,
    height: share * box.height,
  });
  if (use === "absent") return;
  brush.fill(box, use === "data" || use === "table" ? `use-${use}` : "vacant");
  if (use === "table") brush.fill(band(0.22, 0.16), "surface");
  if (use === "kernel") brush.fill(band(0.35, 0.65), "use-kernel");
  if (use === "taken") brush.fill(band(0, 0.65), "use-taken");
}

interface FrameBitsProps {
  scene: Scene;
  child: number;
  describe(number: number): string;
}

/** One line of cells for each of the child's 64-bit rows. */
export function FrameBits({ scene, child, describe }: FrameBitsProps) {
  const { kernel, marks, place } = scene;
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
    selectFrame(Math.max(0, Math.min(current + by, kernel.geometry.frameCount - 1)));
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
        label={`${uses.filter((use) => use === "free").length} of ${uses.length} frames are free`}
        paint={paint}
        dependsOn={[uses, marked.join(), chosen]}
        onPick={(point, size) => selectFrame(first + gridIn(size).indexAt(point))}
        describe={(point, size) => describe(first + gridIn(size).indexAt(point))}
      />
    </div>
  );
}
