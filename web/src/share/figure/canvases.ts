// A canvas painted once more, as shapes, so that it stays sharp at any size.

import { type Box, type Brush, type Point, painterOf, STRIPE } from "../../widgets/Canvas";
import { add, addText, clipped, dropOf, lettering, paint, rectOf, round } from "./sheet";

const FAMILY = '"Inter Variable"';

function colourNamed(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

function brushOn(group: SVGElement): Pick<Brush, keyof Brush> {
  const fill = (name: string, alpha = 1) => paint("fill", colourNamed(name), alpha);
  const line = (name: string, width: number) => ({
    fill: "none",
    ...paint("stroke", colourNamed(name)),
    "stroke-width": width,
  });
  const through = (points: readonly Point[]) =>
    `M${points.map(({ x, y }) => `${round(x)},${round(y)}`).join("L")}`;
  return {
    fill(box, colour, radius = 0, alpha = 1) {
      const corners = box.width > 2 * radius ? radius : 0;
      add(group, "rect", { ...rectOf(box, corners), ...fill(colour, alpha) });
    },
    outline(box, colour, radius = 0, lineWidth = 1) {
      add(group, "rect", { ...rectOf(box, radius), ...line(colour, lineWidth) });
    },
    path(d, colour, lineWidth) {
      add(group, "path", { d, ...line(colour, lineWidth) });
    },
    hatch({ x, y, width, height }: Box, colour) {
      let d = "";
      for (let left = x - height; left < x + width; left += STRIPE)
        d += `M${round(left)},${round(y + height)}l${round(height)},${round(-height)}`;
      add(clipped(group, "rect", { x, y, width, height }), "path", { d, ...line(colour, 1) });
    },
    shades(box, columns, colour) {
      const [width, height] = [box.width / columns.length, box.height / (columns[0]?.length ?? 1)];
      for (const [across, column] of columns.entries()) {
        for (const [down, shade] of column.entries()) {
          const cell = { x: box.x + across * width, y: box.y + down * height, width, height };
          if (shade > 0) add(group, "rect", { ...cell, ...fill(colour, shade) });
        }
      }
    },
    curve(points, floor, colour) {
      const d = through(points);
      add(group, "path", { d, ...line(colour, 1.25) });
      add(group, "path", { d: `${d}V${floor}H${points[0]?.x ?? 0}`, ...fill(colour, 0.16) });
    },
    text(text, { x, y }, colour, size = 11, align = "center") {
      const font = { family: FAMILY, size, weight: "600" };
      const anchor = { center: "middle", right: "end", end: "end" }[align as string];
      const place = { x, y: y + dropOf(font), "text-anchor": anchor };
      addText(add(group, "text", { ...place, ...lettering(font), ...fill(colour) }), text);
    },
  };
}

export function drawCanvas(canvas: HTMLCanvasElement, parent: SVGElement, scale: number): void {
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const transform = `translate(${round(x)} ${round(y)}) scale(${scale})`;
  const group = add(clipped(parent, "rect", { x, y, width, height }), "g", { transform });
  painterOf(canvas)?.(brushOn(group) as Brush);
}
