// An SVG that is being drawn. It uses only shapes and text, which every slide program can read.

import type { Box } from "../../widgets/Canvas";

const SVG = "http://www.w3.org/2000/svg";
/** What slide programs use, since they ignore the fonts that a file brings. */
const SANS = "'Inter Variable', Inter, Arial, Helvetica, sans-serif";
const MONO = "'JetBrains Mono Variable', 'JetBrains Mono', Consolas, Menlo, monospace";

const SMALL_TYPE = 12;

export type Attributes = Record<string, string | number | null | undefined>;

export interface Font {
  family: string;
  size: number;
  weight: string;
  style?: string;
}

export const round = (value: number) => Math.round(value * 100) / 100;

export function add(parent: Element | null, name: string, attributes: Attributes = {}): SVGElement {
  const element = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    element.setAttribute(key, String(typeof value === "number" ? round(value) : value));
  }
  parent?.append(element);
  return element;
}

/** XML has no way to write most control characters, and users' names may hold some. */
export function addText(parent: Element, text: string): void {
  parent.append(text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " "));
}

export function rectOf({ x, y, width, height }: Box, radius = 0): Attributes {
  const rx = Math.min(radius, width / 2, height / 2);
  return { x, y, width: Math.max(width, 0), height: Math.max(height, 0), rx: rx > 0 ? rx : null };
}

let pixel: CanvasRenderingContext2D | undefined;

function scratch(): CanvasRenderingContext2D {
  const canvas = () => document.createElement("canvas");
  pixel ??= canvas().getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  return pixel;
}

/** Any CSS colour as `#rrggbb` and an opacity, by painting it. */
export function paint(kind: "fill" | "stroke", colour: string, alpha = 1): Attributes {
  const context = scratch();
  context.clearRect(0, 0, 1, 1);
  context.fillStyle = "transparent";
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, own = 0] = context.getImageData(0, 0, 1, 1).data;
  const opacity = (alpha * own) / 255;
  const digits = ((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0");
  if (opacity === 0) return { [kind]: "none" };
  return { [kind]: `#${digits}`, [`${kind}-opacity`]: opacity < 1 ? opacity : null };
}

export function isVisible(colour: string): boolean {
  return paint("fill", colour).fill !== "none";
}

export function fontOf(style: CSSStyleDeclaration): Font {
  const { fontFamily: family, fontWeight: weight, fontStyle } = style;
  return { family, size: Number.parseFloat(style.fontSize), weight, style: fontStyle };
}

export function lettering({ family, size, weight, style }: Font): Attributes {
  const isMono = /mono/i.test(family);
  // Another font's bold would not fit a small label, so only the figure's own font gets the weight.
  const isTight = !isMono && size <= SMALL_TYPE && Number(weight) >= 600;
  return {
    "font-family": isMono ? MONO : null,
    "font-size": size,
    // Programs without the variable font know only whole hundreds.
    "font-weight": weight === "400" || isTight ? null : 100 * Math.floor(Number(weight) / 100),
    style: isTight ? `font-variation-settings: "wght" ${weight}` : null,
    "font-style": style === "italic" ? style : null,
  };
}

/** How far the baseline lies below the middle of a line. Few programs know `dominant-baseline`. */
export function dropOf({ family, size, weight }: Font): number {
  const context = scratch();
  context.font = `${weight} 100px ${family}`;
  const { fontBoundingBoxAscent: up, fontBoundingBoxDescent: down } = context.measureText("x");
  return (size * (up - down)) / 200;
}

export function spaceOf({ family, size, weight }: Font): number {
  const context = scratch();
  context.font = `${weight} ${size}px ${family}`;
  return context.measureText(" ").width;
}

export function newSheet(): SVGSVGElement {
  return add(null, "svg", { "font-family": SANS }) as SVGSVGElement;
}

/** A group that shows only what lies in a shape. */
export function clipped(parent: SVGElement, name: string, shape: Attributes): SVGElement {
  const id = `clip-${parent.closest("svg")?.querySelectorAll("clipPath").length}`;
  add(add(parent, "clipPath", { id }), name, shape);
  return add(parent, "g", { "clip-path": `url(#${id})` });
}
