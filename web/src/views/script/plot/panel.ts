// One small chart of a plot, drawn by Observable Plot.

import * as Plot from "@observablehq/plot";
import { group, max } from "d3-array";
import { scaleLinear, scaleLog } from "d3-scale";
import { formatCell } from "../../../script/cells";
import type { Axis, Chart, Point } from "../../../script/chart";
import { clip } from "../../../text/format";
import type { Size } from "../../../widgets/Sized";
import { fillOf, type Look, type Palette } from "./looks";

/** About the width of a character of the labels. */
export const CHARACTER = 6.7;
/** The part of a category's room that its bars fill. */
const BAR_SHARE = 0.82;
const MOST_SHAPES_ON_A_LINE = 16;
const COMPACT = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

type Panel = Chart["panels"][number];

function tickLabel({ column }: Axis, value: number): string {
  if (value === 0) return "0";
  return formatCell(
    Number.isSafeInteger(value) || value < 2 ** 53 ? value : String(BigInt(value)),
    column.unit,
  );
}

/** As short as a bar is narrow. */
function barLabel({ column: { unit } }: Axis, value: number): string {
  if (unit !== "bytes")
    return Math.abs(value) < 10_000
      ? formatCell(Number(value.toPrecision(4)), unit)
      : COMPACT.format(value).replace("K", "k");
  return formatCell(value, unit)
    .replace(/(?<=\d\d)\.\d| |iB|ytes/g, "")
    .replace("b", "B");
}

function scaleOf({ isLog, domain }: Axis): Plot.ScaleOptions {
  return { type: isLog ? "log" : "linear", domain };
}

function bars(chart: Chart, { y, points }: Panel, looks: Look[], room: number): Plot.Markish[] {
  const count = Math.max(chart.seriesCount, 1);
  const share = Math.min(BAR_SHARE / count, 56 / room);
  const middle = (point: Point) => point.x + (point.series - (count - 1) / 2) * share;
  const label = (point: Point) => barLabel(y, point.y);
  const longest = max(points, (point) => label(point).length) ?? 0;
  const spacing = count === 1 ? room : share * room;
  return [
    ...[...group(points, ({ series }) => series % looks.length)].map(([index, members]) =>
      Plot.rect(members, {
        x1: (point) => middle(point) - share * 0.46,
        x2: (point) => middle(point) + share * 0.46,
        y1: y.isLog ? y.domain[0] : Math.max(y.domain[0], 0),
        y2: "y",
        fill: fillOf(looks[index] as Look),
        title: "label",
      }),
    ),
    longest * 5.4 <= spacing + 2
      ? Plot.text(points, {
          x: middle,
          y: (point) => Math.max(point.y, y.isLog ? 0 : y.domain[0], 0),
          text: label,
          dy: -7,
          fontSize: 9,
        })
      : null,
  ];
}

function curves({ kind }: Chart, { points }: Panel, looks: Look[]): Plot.Markish[] {
  return [...group(points, ({ series }) => series % looks.length)].flatMap(([index, members]) => {
    const { colour, shape, dashes } = looks[index] as Look;
    const sorted = members.toSorted((a, b) => a.x - b.x);
    const stride = kind === "line" ? Math.ceil(sorted.length / MOST_SHAPES_ON_A_LINE) : 1;
    const marked = sorted.filter((_, at) => at % stride === 0);
    const line = {
      x: "x",
      y: "y",
      z: "series",
      stroke: colour,
      strokeWidth: 1.75,
      strokeDasharray: dashes,
    };
    const r = marked.length > 200 ? 1.75 : 3.25;
    return [
      kind === "line" ? Plot.line(sorted, line) : null,
      Plot.dot(marked, { x: "x", y: "y", fill: colour, symbol: shape, r, title: "label" }),
    ];
  });
}

/** Labels that would run into each other are slanted if they are categories, and thinned. */
function xAxis({ x, categories }: Chart, width: number) {
  const text = (value: number) =>
    categories ? clip(categories[value] ?? "", 24) : tickLabel(x, value);
  const widest = CHARACTER * (max(x.ticks, (value) => text(value).length) ?? 0);
  const room = width / Math.max(x.ticks.length - (categories ? 0 : 1), 1);
  const isSlanted = categories !== null && widest + 4 > room && widest > 4 * CHARACTER;
  const place = (x.isLog ? scaleLog : scaleLinear)(x.domain, [0, width]);
  const ticks: number[] = [];
  for (const tick of x.ticks) {
    const last = ticks.at(-1);
    const least = isSlanted ? 18 : 4 + (CHARACTER * (text(tick) + text(last ?? tick)).length) / 2;
    if (last === undefined || place(tick) - place(last) >= least) ticks.push(tick);
  }
  // The first slanted label reaches out to the left.
  const reach = isSlanted ? 0.82 * CHARACTER * text(0).length - room / 2 : 0;
  return { text, ticks, isSlanted, room, reach, height: isSlanted ? 16 + widest * 0.55 : 18 };
}

/** The children of the SVG that it returns fill its `height`, which grows for slanted labels. */
export function drawPanel(
  chart: Chart,
  panel: Panel,
  looks: Look[],
  palette: Palette,
  { width, height }: Size,
) {
  const { y } = panel;
  const widest = max(y.ticks, (value) => tickLabel(y, value).length) ?? 0;
  const labelRoom = 12 + CHARACTER * Math.max(4, widest);
  const lastLabel = chart.categories ? 0 : tickLabel(chart.x, chart.x.domain[1]).length;
  const marginRight = 10 + (CHARACTER * lastLabel) / 2;
  const marginLeft = Math.max(labelRoom, xAxis(chart, width - labelRoom - marginRight).reach);
  const { text, ticks, isSlanted, room, ...axis } = xAxis(chart, width - marginLeft - marginRight);
  const marginBottom = axis.height + 18;
  const muted = { color: palette.muted, label: null, tickSize: 0, tickPadding: 6 };
  const scaleName = ({ column, isLog }: Axis) =>
    clip(column.name, width / 7.5 - 6) + (isLog ? " (log)" : "");
  const drawn = Plot.plot({
    width,
    height: height + axis.height,
    marginTop: 32,
    marginLeft,
    marginRight,
    marginBottom,
    x: { ...scaleOf(chart.x), inset: chart.categories ? 0 : 8 },
    y: scaleOf(y),
    marks: [
      Plot.gridY(y.ticks, { stroke: palette.grid, strokeOpacity: 1 }),
      Plot.axisY(y.ticks, { ...muted, text: (value) => tickLabel(y, value) }),
      Plot.axisX(ticks, { ...muted, text, tickRotate: isSlanted ? -35 : 0 }),
      ...(chart.kind === "bar" ? bars(chart, panel, looks, room) : curves(chart, panel, looks)),
      Plot.ruleY([y.isLog ? y.domain[0] : Math.max(y.domain[0], 0)], { stroke: palette.muted }),
      Plot.text([scaleName(y)], {
        frameAnchor: "top-left",
        dx: 4 - marginLeft,
        dy: -28,
        fontWeight: 600,
        fontSize: 12,
      }),
      Plot.text([scaleName(chart.x)], {
        frameAnchor: "bottom",
        dy: marginBottom - 3,
        fill: palette.muted,
      }),
    ],
  });
  return { drawn, height: height + axis.height };
}
