// Slide programs ignore a figure's fonts. So words that follow each other become one text, and a
// label hangs by its middle: in a wider font, neither then runs into its neighbour.

import type { Box } from "../../widgets/Canvas";
import { type Attributes, add, addText, dropOf, type Font, round, spaceOf } from "./sheet";

const XML = "http://www.w3.org/XML/1998/namespace";
/** In em. */
const WIDEST_GAP = 1;
/** In pixels: how far apart two things may be that look aligned. */
const SLACK = 1.5;

interface Piece {
  words: string;
  box: Box;
  font: Font;
  looks: Attributes;
}

const open = new WeakMap<
  Element,
  { start: number; end: number; baseline: number; looks: string }
>();

export function addWords(parent: SVGElement, { words, box, font, looks }: Piece): void {
  const [baseline, end] = [box.y + box.height / 2 + dropOf(font), box.x + box.width];
  const last = parent.lastElementChild;
  const phrase = last && open.get(last);
  const gap = phrase && Math.abs(phrase.baseline - baseline) < SLACK ? box.x - phrase.end : null;
  if (!phrase || gap === null || gap < -SLACK || gap > WIDEST_GAP * font.size) {
    const text = add(parent, "text", { x: box.x, y: baseline });
    // Or else librsvg drops the space at the start of a piece.
    text.setAttributeNS(XML, "xml:space", "preserve");
    addText(add(text, "tspan", looks), words);
    open.set(text, { start: box.x, end, baseline, looks: JSON.stringify(looks) });
    return;
  }
  const [extra, key] = [gap - spaceOf(font), JSON.stringify(looks)];
  const piece = key === phrase.looks && extra < SLACK && last.lastElementChild;
  const space = gap < SLACK ? "" : " ";
  const dx = extra > SLACK ? extra : null;
  addText(piece || add(last, "tspan", { dx, ...looks }), space + words);
  open.set(last, { ...phrase, end, looks: key });
}

/** Nothing joins the latest phrase after this. If it is in the middle of `box`, it stays there. */
export function endPhrase(parent: SVGElement, box: Box): void {
  const last = parent.lastElementChild;
  const phrase = last && open.get(last);
  if (!phrase) return;
  open.delete(last);
  const middle = (phrase.start + phrase.end) / 2;
  if (Math.abs(middle - box.x - box.width / 2) > SLACK) return;
  last.setAttribute("x", String(round(middle)));
  last.setAttribute("text-anchor", "middle");
}
