// A part of the page as a file of its own.

import { grow } from "../../widgets/Canvas";
import { drawElement, overlap } from "./elements";
import { add, addText, newSheet, paint, round } from "./sheet";

const MARGIN = 12;
/** Enough for a whole 4K screen's width from a laptop's window. */
const PNG_DENSITY = 4;

export interface Figure {
  svg: Blob;
  width: number;
  height: number;
}

async function asDataUrl(address: string): Promise<string> {
  if (address.startsWith("data:")) return address;
  const bytes = new Uint8Array(await (await fetch(address)).arrayBuffer());
  return `data:font/woff2;base64,${btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""))}`;
}

async function fontFaces(): Promise<string> {
  const faces = [...document.styleSheets].flatMap((sheet) =>
    [...sheet.cssRules]
      .filter((rule) => rule instanceof CSSFontFaceRule)
      .map(async ({ cssText }) => {
        const address = cssText.match(/url\("?(.*?)"?\)/)?.[1] ?? "";
        const data = await asDataUrl(new URL(address, sheet.href ?? document.baseURI).href);
        return cssText.replace(address, data);
      }),
  );
  return (await Promise.all(faces)).join("\n");
}

/** Only an SVG that is in the document can be measured. */
function boundsOf(sheet: SVGSVGElement): DOMRect {
  sheet.style.cssText = "position: fixed; visibility: hidden";
  document.body.append(sheet);
  const bounds = sheet.getBBox();
  sheet.remove();
  sheet.removeAttribute("style");
  return bounds;
}

/** `scale` is the page's pixels for each of the figure's. */
export async function figureOf(
  element: Element,
  words: { title: string; description: string },
  scale: number,
): Promise<Figure> {
  const [faces] = await Promise.all([fontFaces(), document.fonts.ready]);
  for (const animation of element.getAnimations({ subtree: true })) animation.finish();
  const sheet = newSheet();
  const window = element.getBoundingClientRect();
  drawElement(element, { parent: sheet, window, scale });
  const box = grow(overlap(boundsOf(sheet), window), MARGIN * scale);
  const [width, height] = [Math.round(box.width / scale), Math.round(box.height / scale)];

  const [title, description, style] = ["title", "desc", "style"].map((name) => add(null, name));
  addText(title as Element, words.title);
  addText(description as Element, words.description);
  style?.append(`${faces}\ntext { font-variant-ligatures: none }`);
  const surface = paint("fill", getComputedStyle(document.body).backgroundColor);
  const backdrop = add(null, "rect", { ...grow(box, 2), ...surface });
  sheet.prepend(...([title, description, style, backdrop] as Element[]));
  sheet.setAttribute("viewBox", [box.x, box.y, width * scale, height * scale].map(round).join(" "));
  sheet.setAttribute("width", String(width));
  sheet.setAttribute("height", String(height));
  sheet.setAttribute("role", "img");
  const text = new XMLSerializer().serializeToString(sheet);
  return { svg: new Blob([text], { type: "image/svg+xml" }), width, height };
}

export function pngSize({ width, height }: Figure): [number, number] {
  return [width * PNG_DENSITY, height * PNG_DENSITY];
}

export async function pngOf(figure: Figure): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(figure.svg);
  try {
    await image.decode();
    const canvas = new OffscreenCanvas(...pngSize(figure));
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    return await canvas.convertToBlob();
  } finally {
    URL.revokeObjectURL(image.src);
  }
}
