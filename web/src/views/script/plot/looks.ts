// How series differ: by colour, and also by a bar's hatching, a point's shape and a line's dashes.

import { create } from "d3-selection";
import {
  symbol,
  symbolCircle,
  symbolCross,
  symbolDiamond,
  symbolSquare,
  symbolStar,
  symbolTriangle,
  symbolWye,
} from "d3-shape";
import type { Theme } from "../../../store/preferences";

export interface Palette {
  paper: string;
  ink: string;
  muted: string;
  grid: string;
  series: string[];
}

/** Plain values, since an exported plot has no style sheet. */
export const PALETTES: Record<Theme, Palette> = {
  light: {
    paper: "#ffffff",
    ink: "#182032",
    muted: "#566176",
    grid: "#dde1e8",
    series: [
      "#2b6fd6",
      "#d9711c",
      "#12906a",
      "#9b4dbb",
      "#c93567",
      "#1590a8",
      "#8f7a0a",
      "#66738c",
    ],
  },
  dark: {
    paper: "#12161f",
    ink: "#e8ecf4",
    muted: "#a0abbf",
    grid: "#2b3344",
    series: [
      "#6db3ff",
      "#ffa15e",
      "#4fd1a0",
      "#dc9af0",
      "#ff8ab3",
      "#55cbe0",
      "#d9c34f",
      "#a0abbf",
    ],
  },
};

// There are seven of each and eight colours, so no two series look the same.
const SHAPES = [
  symbolCircle,
  symbolSquare,
  symbolTriangle,
  symbolDiamond,
  symbolCross,
  symbolStar,
  symbolWye,
];
const DASHES = ["none", "6 3", "2 3", "9 3 2 3", "12 4", "4 6", "9 3 2 3 2 3"];
const HATCHINGS = [
  "",
  "M-1 1l2-2M0 6l6-6M5 7l2-2",
  "M2.5 3h1",
  "M0 3h6",
  "M-1 5l2 2M0 0l6 6M5-1l2 2",
  "M3 0v6",
  "M0 3h6M3 0v6",
];

export interface Look {
  colour: string;
  shape: (typeof SHAPES)[number];
  dashes: string;
  /** The id of its pattern, for bars. */
  pattern: string;
  hatching: string;
}

let drawings = 0;

export function looksFor(count: number, { series }: Palette): Look[] {
  const drawing = drawings++;
  const pick = <T>(choices: T[], index: number) => choices[index % choices.length] as T;
  return Array.from({ length: count }, (_, index) => ({
    colour: pick(series, index),
    shape: pick(SHAPES, index),
    dashes: pick(DASHES, index),
    pattern: `hatching-${drawing}-${index}`,
    hatching: pick(HATCHINGS, index),
  }));
}

export function fillOf({ colour, pattern, hatching }: Look): string {
  return hatching ? `url(#${pattern})` : colour;
}

export function patternOf({ colour, pattern, hatching }: Look, paper: string): Element {
  const tile = create("svg:pattern").attr("id", pattern).attr("patternUnits", "userSpaceOnUse");
  tile.attr("width", 6).attr("height", 6);
  tile.append("rect").attr("width", 6).attr("height", 6).attr("fill", colour);
  const lines = tile.append("path").attr("d", hatching).attr("stroke", paper);
  lines.attr("stroke-opacity", 0.7).attr("stroke-width", 1.2).attr("stroke-linecap", "round");
  return tile.node() as Element;
}

export const SWATCH_WIDTH = 26;

/** A series' sample for the legend, centred on y = 0. */
export function swatchOf(look: Look, kind: "line" | "bar" | "dot"): Element {
  const swatch = create("svg:g");
  if (kind === "bar") {
    const box = swatch.append("rect").attr("x", 6).attr("y", -6).attr("rx", 2);
    box
      .attr("width", SWATCH_WIDTH - 8)
      .attr("height", 12)
      .attr("fill", fillOf(look));
    return swatch.node() as Element;
  }
  if (kind === "line") {
    const line = swatch
      .append("path")
      .attr("d", `M0 0h${SWATCH_WIDTH}`)
      .attr("stroke", look.colour);
    line.attr("stroke-width", 1.75).attr("stroke-dasharray", look.dashes);
  }
  const point = swatch.append("path").attr("d", symbol(look.shape, 40)()).attr("fill", look.colour);
  point.attr("transform", `translate(${SWATCH_WIDTH / 2} 0)`);
  return swatch.node() as Element;
}
