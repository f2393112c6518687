import type { Box, Point } from "../widgets/Canvas";

/** Equal cells that fill a box, row by row. */
export class Grid {
  readonly cellWidth: number;
  readonly cellHeight: number;

  constructor(
    private readonly box: Box,
    private readonly count: number,
    private readonly columns: number,
  ) {
    this.cellWidth = box.width / columns;
    this.cellHeight = box.height / Math.ceil(count / columns);
  }

  cell(index: number): Box {
    return {
      x: this.box.x + (index % this.columns) * this.cellWidth,
      y: this.box.y + Math.floor(index / this.columns) * this.cellHeight,
      width: this.cellWidth,
      height: this.cellHeight,
    };
  }

  /** The nearest cell. */
  indexAt({ x, y }: Point): number {
    const column = Math.max(
      0,
      Math.min(Math.floor((x - this.box.x) / this.cellWidth), this.columns - 1),
    );
    const rows = Math.ceil(this.count / this.columns);
    const row = Math.max(0, Math.min(Math.floor((y - this.box.y) / this.cellHeight), rows - 1));
    return Math.min(row * this.columns + column, this.count - 1);
  }
}
