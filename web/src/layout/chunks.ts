import type { Box } from "../widgets/Canvas";
import { Grid } from "./grid";

/** The shape of a cell that suits a name. */
const ASPECT = 2.6;
/** A lower cell has no room for a line of text. */
const LINE = 12;
const TALLEST = 56;

/** Arranges a page's chunks in rows. Of the nearly full arrangements, the most legible wins. */
export function layoutChunks(count: number, box: Box): Grid {
  let best = { columns: 1, score: Number.NEGATIVE_INFINITY };
  for (let columns = 1; columns <= count; columns++) {
    const rows = Math.ceil(count / columns);
    const height = box.height / rows;
    const legible =
      Math.min(box.width / columns / ASPECT, height, TALLEST) / (height < LINE ? 4 : 1);
    const score = legible * (count % columns === 0 ? 1.25 : 1);
    if (score >= best.score) best = { columns, score };
  }
  const height = Math.min(box.height, Math.ceil(count / best.columns) * 2 * TALLEST);
  return new Grid({ ...box, height }, count, best.columns);
}
