// HTML as shapes and text, at the places that the browser has given it.

import type { Box } from "../../widgets/Canvas";
import { drawBox, drawRings } from "./boxes";
import { drawCanvas } from "./canvases";
import { drawShapes } from "./drawings";
import { addWords, endPhrase } from "./phrases";
import { add, clipped, fontOf, isVisible, lettering, paint } from "./sheet";

/** Controls, and what only a screen reader gets. Basics's caption belongs on the slide itself. */
const LEFT_OUT = "button.link, .unseen, .story";

export interface Frame {
  parent: SVGElement;
  /** What can be seen through the elements around. */
  window: Box;
  scale: number;
}

function boxOf(thing: Element | Range): Box {
  const { x, y, width, height } = thing.getBoundingClientRect();
  return { x, y, width, height };
}

export function overlap(a: Box, b: Box): Box {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const right = Math.min(a.x + a.width, b.x + b.width);
  return { x, y, width: right - x, height: Math.min(a.y + a.height, b.y + b.height) - y };
}

/** The text's lines, each with the box of the characters that are in sight. */
function linesOf(node: Text, window: Box): { text: string; box: Box }[] {
  const range = new Range();
  const lines: { text: string; box: Box }[] = [];
  let gap = "";
  for (const { 0: character, index } of node.data.matchAll(/./gsu)) {
    range.setStart(node, index);
    range.setEnd(node, index + character.length);
    const box = boxOf(range);
    const seen = overlap(box, window);
    if (/\s/.test(character)) gap += box.width > 0 ? "\u00a0" : "";
    else if (seen.width > box.width - 1 && seen.height > box.height / 2) {
      const line = lines.at(-1);
      if (line && Math.abs(line.box.y - box.y) < box.height / 2) {
        line.text += (gap.length === 1 ? " " : gap) + character;
        line.box.width = box.x + box.width - line.box.x;
      } else lines.push({ text: character, box });
      gap = "";
    }
  }
  return lines;
}

function drawText(node: Text, style: CSSStyleDeclaration, { parent, window }: Frame): void {
  const font = fontOf(style);
  const isCentred = style.textAlign === "center" || style.justifyItems === "center";
  for (const { text, box } of linesOf(node, window)) {
    const words = style.textTransform === "uppercase" ? text.toUpperCase() : text;
    const looks = {
      "letter-spacing": Number.parseFloat(style.letterSpacing) || null,
      ...lettering(font),
      ...paint("fill", style.color),
    };
    addWords(parent, { words, box, font, looks });
    if (isCentred) endPhrase(parent, box);
  }
}

/** The browser does not say where a `::before` is, so a real element stands in for a moment. */
function drawPseudo(element: Element, which: "before" | "after", frame: Frame): void {
  const style = getComputedStyle(element, `::${which}`);
  if (["none", "normal"].includes(style.content) || style.display === "none") return;
  const double = document.createElement("span");
  for (const name of style) double.style.setProperty(name, style.getPropertyValue(name));
  double.textContent = [...style.content.matchAll(/"([^"]*)"/g)].map(([, text]) => text).join("");
  element.setAttribute("data-without", which);
  element.insertAdjacentElement(which === "before" ? "afterbegin" : "beforeend", double);
  try {
    drawElement(double, frame);
  } finally {
    double.remove();
    element.removeAttribute("data-without");
  }
}

function frameWithin(element: Element, style: CSSStyleDeclaration, box: Box, frame: Frame): Frame {
  if (style.overflow === "visible") return frame;
  const overflows = element.scrollHeight > element.clientHeight + 1;
  const parent = overflows ? clipped(frame.parent, "rect", { ...box }) : frame.parent;
  return { ...frame, parent, window: overlap(box, frame.window) };
}

export function drawElement(element: Element, outer: Frame): void {
  const style = getComputedStyle(element);
  const box = boxOf(element);
  const seen = overlap(box, outer.window);
  const isHidden = style.display === "none" || style.visibility === "hidden";
  const isOutside = style.display !== "contents" && (seen.width < 0 || seen.height < 0);
  if (isHidden || isOutside || element.matches(LEFT_OUT)) return;
  if (element instanceof SVGElement) drawShapes(element, outer.parent);
  else if (element instanceof HTMLCanvasElement) drawCanvas(element, outer.parent, outer.scale);
  else drawHtml(element, style, box, outer);
}

function drawHtml(element: Element, style: CSSStyleDeclaration, box: Box, outer: Frame): void {
  const opacity = Number(style.opacity);
  const frame = opacity < 1 ? { ...outer, parent: add(outer.parent, "g", { opacity }) } : outer;
  drawBox(frame.parent, box, style);
  const inner = frameWithin(element, style, box, frame);
  drawPseudo(element, "before", inner);
  for (const child of [...element.childNodes]) {
    if (child instanceof Text) drawText(child, style, inner);
    else if (child instanceof Element) drawElement(child, inner);
  }
  drawPseudo(element, "after", inner);
  if (isVisible(style.backgroundColor)) endPhrase(inner.parent, box);
  drawRings(frame.parent, element, box);
}
