// How large to draw a run of equal cells, and which of them to draw if not all fit.

import type { Box, Point } from "../widgets/Canvas";
import type { Size } from "../widgets/Sized";

/** From three lines of text down to a dot of colour. */
const SIZES: Size[] = [
  { width: 84, height: 54 },
  { width: 58, height: 48 },
  { width: 56, height: 35 },
  { width: 34, height: 24 },
  { width: 26, height: 17 },
  { width: 16, height: 14 },
  { width: 11, height: 11 },
  { width: 8, height: 8 },
];
/** How many of those have room for words. */
const WORDY = 3;

export class CellLayout {
  readonly cell: Size;
  readonly first: number;
  readonly end: number;
  /** How many are drawn at a time. */
  readonly capacity: number;
  private readonly columns: number;

  /** `around` is always among those drawn. `wordy` keeps the cells large, however many they are. */
  constructor(room: Size, count: number, around: number, wordy: boolean) {
    const columnsOf = (cell: Size) => Math.max(1, Math.floor(room.width / cell.width));
    const rowsOf = (cell: Size) => Math.floor(room.height / cell.height);
    const sizes = wordy ? SIZES.slice(0, WORDY) : SIZES;
    const cell = sizes.find((each) => columnsOf(each) * rowsOf(each) >= count) ?? sizes.at(-1);
    this.columns = columnsOf(cell as Size);
    this.cell = { width: room.width / this.columns, height: (cell as Size).height };
    this.capacity = this.columns * Math.max(1, rowsOf(this.cell));
    this.first = Math.max(0, Math.min(around, count - 1));
    this.first -= this.first % this.capacity;
    this.end = Math.min(this.first + this.capacity, count);
  }

  get isWordy(): boolean {
    return this.cell.height >= (SIZES[WORDY - 1] as Size).height;
  }

  get rowLength(): number {
    return this.columns;
  }

  boxOf(index: number): Box {
    const place = index - this.first;
    return {
      x: (place % this.columns) * this.cell.width,
      y: Math.floor(place / this.columns) * this.cell.height,
      ...this.cell,
    };
  }

  indexAt({ x, y }: Point): number | null {
    const column = Math.min(Math.floor(x / this.cell.width), this.columns - 1);
    const index = this.first + Math.floor(y / this.cell.height) * this.columns + column;
    return x >= 0 && y >= 0 && index < this.end ? index : null;
  }
}

/** Up to `most` of `count` neighbours, with `around` near their middle. */
export function windowAround(count: number, around: number, most: number): [number, number] {
  const first = Math.max(0, Math.min(around - Math.floor(most / 2), count - most));
  return [first, Math.min(first + most, count)];
}
