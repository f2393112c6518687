// A whole plot as one SVG that needs no style sheet, so the page and the exported file are alike.

import { create, type Selection } from "d3-selection";
import { type Chart, chartOf } from "../../../script/chart";
import type { PlotEvent } from "../../../script/events";
import type { Theme } from "../../../store/preferences";
import { clip } from "../../../text/format";
import { type Look, looksFor, PALETTES, patternOf, SWATCH_WIDTH, swatchOf } from "./looks";
import { CHARACTER, drawPanel } from "./panel";

const FONT = "'Inter Variable', Inter, system-ui, Helvetica, Arial, sans-serif";
const MARGIN = 8;
const ROW = 19;
const LEAST_PANEL_WIDTH = 330;
const EXPORTED_WIDTH = 900;

type Svg = Selection<SVGSVGElement, undefined, null, undefined>;

function addText(svg: Svg, text: string, x: number, y: number) {
  return svg
    .append("text")
    .attr("x", x)
    .attr("y", y + 4)
    .text(text);
}

/** Returns the y below it. */
function addLegend(
  svg: Svg,
  chart: Chart,
  name: string,
  looks: Look[],
  width: number,
  top: number,
) {
  const heading = clip(name, 30);
  let [x, y] = [MARGIN + 4, top + ROW / 2];
  addText(svg, heading, x, y).attr("font-weight", 600);
  x += heading.length * CHARACTER + 10;
  for (const [index, entry] of chart.legend.entries()) {
    const label = clip(entry, 40);
    const room = SWATCH_WIDTH + 5 + label.length * CHARACTER;
    if (x + room > width - MARGIN) [x, y] = [MARGIN + 4, y + ROW];
    const swatch = svg.append(() => swatchOf(looks[index] as Look, chart.kind));
    swatch.attr("transform", `translate(${x} ${y})`);
    addText(svg, label, x + SWATCH_WIDTH + 5, y).attr("class", "legend-entry");
    x += room + 10;
  }
  return y + ROW / 2 + 2;
}

export function describePlot({ kind, x, y, color }: PlotEvent): string {
  return `A ${kind} chart of ${y.join(", ")} over ${x}${color ? `, by ${color}` : ""}`;
}

export function drawPlot(
  plot: PlotEvent,
  theme: Theme,
  width: number,
  title: string | null = null,
): SVGSVGElement {
  const chart = chartOf(plot);
  const palette = PALETTES[theme];
  const looks = looksFor(Math.max(chart.legend.length, 1), palette);
  const svg: Svg = create("svg").attr("role", "img").attr("aria-label", describePlot(plot));
  svg
    .attr("font-family", FONT)
    .attr("font-size", 11)
    .attr("fill", palette.ink)
    .attr("color", palette.ink);
  const paper = svg.append("rect").attr("fill", palette.paper);
  const patterns = chart.kind === "bar" ? looks.filter(({ hatching }) => hatching) : [];
  svg
    .append("defs")
    .node()
    ?.append(...patterns.map((look) => patternOf(look, palette.paper)));

  let top = 2;
  if (title) {
    addText(svg, clip(title, width / 8), MARGIN + 4, 20)
      .attr("font-size", 15)
      .attr("font-weight", 600);
    top = 36;
  }
  if (chart.legend.length > 0) top = addLegend(svg, chart, plot.color ?? "", looks, width, top);

  const { panels } = chart;
  const columns = Math.max(1, Math.min(panels.length, Math.floor(width / LEAST_PANEL_WIDTH)));
  const size = { width: (width - 2 * MARGIN) / columns, height: title ? 250 : 200 };
  let bottom = top;
  for (const [index, panel] of panels.entries()) {
    if (index % columns === 0) top = bottom + 4;
    const { drawn, height } = drawPanel(chart, panel, looks, palette, size);
    const place = `translate(${MARGIN + (index % columns) * size.width} ${top})`;
    const holder = svg.append("g").attr("transform", place).attr("text-anchor", "middle");
    holder.node()?.append(...drawn.querySelectorAll(":scope > g"));
    bottom = Math.max(bottom, top + height);
  }
  // Plot labels its groups, which a picture's parts may not be.
  svg.selectAll("g").attr("aria-label", null).attr("aria-description", null);
  for (const note of chart.notes) {
    addText(svg, note, MARGIN + 4, bottom + ROW / 2).attr("fill", palette.muted);
    bottom += ROW;
  }
  const height = Math.ceil(bottom + MARGIN);
  paper.attr("width", width).attr("height", height);
  svg.attr("width", width).attr("height", height).attr("viewBox", `0 0 ${width} ${height}`);
  return svg.node() as SVGSVGElement;
}

/** Dark on white, as for a paper. XML cannot hold control characters. */
export function exportPlot(plot: PlotEvent): string {
  const svg = drawPlot(plot, "light", EXPORTED_WIDTH, plot.title);
  const text = new XMLSerializer().serializeToString(svg).replace(/[\p{Cc}\ufffe\uffff]/gu, " ");
  return `<?xml version="1.0" encoding="UTF-8"?>\n${text}\n`;
}
