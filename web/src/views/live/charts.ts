// The few shapes that the live view is made of.

import type { Box, Brush } from "../../widgets/Canvas";

const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

export function formatRate(perSecond: number): string {
  return compact.format(Math.round(perSecond));
}

/** The first few samples do not stretch over the whole width. */
const FEWEST_ACROSS = 50;

/** The part of a box that some samples take up, with the newest at the right edge. */
export function newestAtRight(box: Box, samples: number): Box {
  const width = box.width * Math.min(1, samples / FEWEST_ACROSS);
  return { ...box, x: box.x + box.width - width, width };
}

export function paintSeries(
  brush: Brush,
  box: Box,
  values: readonly number[],
  top: number,
  colour: string,
): void {
  const { x, y, width, height } = newestAtRight(box, values.length);
  const floor = y + height;
  brush.fill({ ...box, y: floor - 0.5, height: 1 }, "line");
  const points = values.map((value, index) => ({
    x: x + (width * (index + 1)) / values.length,
    y: floor - 1 - ((height - 2) * value) / (top || 1),
  }));
  brush.curve(points, floor, colour);
}

/** A bar that fills a share of its box, from the left. */
export function paintShare(brush: Brush, box: Box, share: number, colour: string): void {
  const radius = box.height > 8 ? 3 : 0;
  brush.fill(box, "vacant", radius);
  if (share > 0)
    brush.fill({ ...box, width: Math.max(1, box.width * Math.min(1, share)) }, colour, radius);
}
