// The backgrounds, borders and rings of an HTML element, as far as the layers' style sheets use them.

import { type Box, grow } from "../../widgets/Canvas";
import { add, clipped, isVisible, paint, rectOf, round } from "./sheet";

const SIDES = ["top", "right", "bottom", "left"] as const;

/** Splits at a separator outside brackets. */
function split(text: string, separator: "," | " "): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth += Number(character === "(") - Number(character === ")");
    if (character === separator && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

const inside = (call: string) => call.slice(call.indexOf("(") + 1, -1);

/** A computed length is pixels, a percentage, or a sum of the two. */
function lengthOf(text: string, whole: number): number {
  const terms = text.replace(/([+-]) /g, "$1").matchAll(/([+-]?[\d.]+(?:e[+-]?\d+)?)(%?)/g);
  return [...terms].reduce(
    (sum, [, n, percent]) => sum + Number(n) * (percent ? whole / 100 : 1),
    0,
  );
}

/** Every gradient in the layers has hard stops, so it is a row of bands. */
function drawGradient(parent: SVGElement, box: Box, gradient: string): void {
  const parts = split(inside(gradient), ",");
  const isAcross = parts[0] === "to right";
  const whole = isAcross ? box.width : box.height;
  const stops = parts.filter((part) => !part.startsWith("to ")).map((part) => split(part, " "));
  const repeats = gradient.startsWith("repeating");
  let at = 0;
  for (let origin = 0; at < whole; origin = at) {
    for (const [index, [colour = "", ...positions]] of stops.entries()) {
      const isLast = index === stops.length - 1 && !repeats;
      const end = isLast ? whole : origin + lengthOf(positions.at(-1) ?? "0", whole);
      const size = Math.min(end, whole) - at;
      if (size <= 0) continue;
      const band = isAcross ? { x: box.x + at, width: size } : { y: box.y + at, height: size };
      if (isVisible(colour)) add(parent, "rect", { ...box, ...band, ...paint("fill", colour) });
      at += size;
    }
    if (at === origin) return;
  }
}

function drawImages(parent: SVGElement, box: Box, style: CSSStyleDeclaration): void {
  const sizes = split(style.backgroundSize, ",");
  const positions = split(style.backgroundPosition, ",");
  for (const [index, image] of [...split(style.backgroundImage, ",").entries()].reverse()) {
    if (!image.includes("linear-gradient")) continue;
    const size = split(sizes[index] ?? "auto", " ");
    const [width, height] = [box.width, box.height].map((whole, axis) =>
      (size[axis] ?? "auto") === "auto" ? whole : lengthOf(size[axis] ?? "", whole),
    ) as [number, number];
    const [left = "0", top = "0"] = split(positions[index] ?? "", " ");
    const x = box.x + lengthOf(left, box.width - width);
    const y = box.y + lengthOf(top, box.height - height);
    drawGradient(parent, { x, y, width, height }, image);
  }
}

function pen(colour: string, width: number, lineStyle = "solid") {
  const dashes = { dashed: `${3 * width} ${2.5 * width}`, dotted: `${width} ${width}` }[lineStyle];
  return {
    fill: "none",
    ...paint("stroke", colour),
    "stroke-width": width,
    "stroke-dasharray": dashes,
  };
}

/** A line around the box, from `offset` outside its edge to `width` further out. */
function ring(box: Box, radius: number, offset: number, width: number) {
  const middle = offset + width / 2;
  return rectOf(grow(box, middle), radius && Math.max(0, radius + middle));
}

function drawBorders(parent: SVGElement, box: Box, radius: number, style: CSSStyleDeclaration) {
  const borders = SIDES.map((side) => {
    const value = (part: string) => style.getPropertyValue(`border-${side}-${part}`);
    return [value("color"), Number.parseFloat(value("width")), value("style")] as const;
  });
  const isUniform = new Set(borders.map(String)).size === 1;
  for (const [index, [colour, width, lineStyle]] of borders.entries()) {
    if (width === 0 || !isVisible(colour) || (isUniform && index > 0)) continue;
    const stroke = pen(colour, width, lineStyle);
    const { x, y, width: w, height: h } = grow(box, -width / 2);
    const corners = [`${x},${y}`, `${x + w},${y}`, `${x + w},${y + h}`, `${x},${y + h}`];
    if (isUniform) add(parent, "rect", { ...ring(box, radius, -width, width), ...stroke });
    else add(parent, "path", { d: `M${corners[index]}L${corners[(index + 1) % 4]}`, ...stroke });
  }
}

/** The keyboard's focus is no part of a figure. */
export function drawRings(parent: SVGElement, element: Element, box: Box): void {
  const style = getComputedStyle(element);
  const radius = lengthOf(style.borderTopLeftRadius, box.width);
  for (const shadow of split(style.boxShadow, ",")) {
    const [colour = "", , , blur, spread = "0", inset] = split(shadow, " ");
    const width = Number.parseFloat(spread);
    if (blur !== "0px" || width <= 0) continue;
    add(parent, "rect", { ...ring(box, radius, inset ? -width : 0, width), ...pen(colour, width) });
  }
  if (style.outlineStyle === "none" || element.matches(":focus-visible")) return;
  const [offset, width] = [style.outlineOffset, style.outlineWidth].map(Number.parseFloat);
  add(parent, "rect", {
    ...ring(box, radius, offset ?? 0, width ?? 0),
    ...pen(style.outlineColor, width ?? 0, style.outlineStyle),
  });
}

export function drawBox(parent: SVGElement, box: Box, style: CSSStyleDeclaration): void {
  const radius = lengthOf(style.borderTopLeftRadius, box.width);
  const fill = paint("fill", style.backgroundColor);
  if (style.clipPath.startsWith("polygon")) {
    const points = split(inside(style.clipPath), ",").map((point) => {
      const [x = "", y = ""] = split(point, " ");
      return [box.x + lengthOf(x, box.width), box.y + lengthOf(y, box.height)].map(round);
    });
    const turn = Number.parseFloat(style.rotate);
    const transform = turn
      ? `rotate(${turn} ${box.x + box.width / 2} ${box.y + box.height / 2})`
      : null;
    add(parent, "polygon", { points: points.join(" "), transform, ...fill });
    return;
  }
  if (fill.fill !== "none") add(parent, "rect", { ...rectOf(box, radius), ...fill });
  if (style.backgroundImage !== "none")
    drawImages(radius ? clipped(parent, "rect", rectOf(box, radius)) : parent, box, style);
  drawBorders(parent, box, radius, style);
}
