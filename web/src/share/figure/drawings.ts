// The page's own SVG, with what its style sheets say written into each shape.

import { type Attributes, add, addText, dropOf, fontOf, lettering, paint } from "./sheet";

const GEOMETRY: Record<string, string[]> = {
  rect: ["x", "y", "width", "height", "rx", "ry"],
  circle: ["cx", "cy", "r"],
  ellipse: ["cx", "cy", "rx", "ry"],
  line: ["x1", "y1", "x2", "y2"],
  path: ["d"],
  polygon: ["points"],
  polyline: ["points"],
  text: ["x", "dx", "dy"],
};

function inkOf(style: CSSStyleDeclaration): Attributes {
  const fill = paint("fill", style.fill, Number(style.fillOpacity));
  const stroke = paint("stroke", style.stroke, Number(style.strokeOpacity));
  if (stroke.stroke === "none") return fill;
  const dashes = style.strokeDasharray;
  return {
    ...fill,
    ...stroke,
    "stroke-width": Number.parseFloat(style.strokeWidth),
    "stroke-dasharray": dashes === "none" ? null : dashes.replaceAll("px", ""),
    "stroke-linecap": style.strokeLinecap === "butt" ? null : style.strokeLinecap,
    "stroke-linejoin": style.strokeLinejoin === "miter" ? null : style.strokeLinejoin,
  };
}

function textOf(element: Element, style: CSSStyleDeclaration): Attributes {
  const font = fontOf(style);
  const drop = style.dominantBaseline === "central" ? dropOf(font) : 0;
  const anchor = style.textAnchor === "start" ? null : style.textAnchor;
  return { y: Number(element.getAttribute("y")) + drop, "text-anchor": anchor, ...lettering(font) };
}

export function drawShapes(element: Element, parent: SVGElement, opacity = 1): void {
  const style = getComputedStyle(element);
  const alpha = opacity * Number(style.opacity);
  if (style.display === "none" || alpha === 0) return;
  const name = element.localName;
  const matrix = name in GEOMETRY && (element as SVGGraphicsElement).getScreenCTM();
  if (!matrix) {
    for (const child of element.children) drawShapes(child, parent, alpha);
    return;
  }
  const ink = inkOf(style);
  if (style.visibility === "hidden" || (ink.fill === "none" && !ink.stroke)) return;
  const { a, b, c, d, e, f } = matrix;
  const shape = add(parent, name, {
    ...Object.fromEntries(GEOMETRY[name]?.map((key) => [key, element.getAttribute(key)]) ?? []),
    ...(name === "text" && textOf(element, style)),
    ...ink,
    transform: `matrix(${[a, b, c, d, e, f].map((each) => Number(each.toFixed(4))).join(" ")})`,
    opacity: alpha < 1 ? alpha : null,
  });
  if (name === "text") addText(shape, element.textContent ?? "");
}
