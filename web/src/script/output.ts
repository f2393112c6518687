// What a script has shown, in order. Past a limit the oldest goes, text and figures each by itself.

import type { PlotEvent, TableEvent, TextEvent } from "./events";

export interface TextBlock extends TextEvent {
  lines: number;
}
export type Block = { id: number } & (TextBlock | TableEvent | PlotEvent);

export interface Output {
  blocks: readonly Block[];
  /** A line that has lost its start counts. */
  droppedLines: number;
  droppedFigures: number;
}

export const NO_OUTPUT: Output = { blocks: [], droppedLines: 0, droppedFigures: 0 };

/** Text is kept in blocks, so that a new line redraws only the last. */
export const BLOCK_LINES = 100;
export const BLOCK_CHARACTERS = 10_000;
export const MOST_TEXT_BLOCKS = 200;
export const MOST_FIGURES = 60;
const MOST_FIGURE_CHARACTERS = 30_000_000;

let nextId = 0;

/** How much of `text` the block still takes, and how many lines end in that part. */
function fitting(block: TextBlock, text: string): [length: number, lines: number] {
  let [length, lines] = [0, 0];
  const room = BLOCK_CHARACTERS - block.text.length;
  while (length < text.length && length < room && block.lines + lines < BLOCK_LINES) {
    // A line is cut only if it is longer than a block.
    const end = text.slice(length, length + BLOCK_CHARACTERS).indexOf("\n");
    length = end < 0 ? Math.min(text.length, length + BLOCK_CHARACTERS) : length + end + 1;
    if (end >= 0) lines++;
  }
  return [length, lines];
}

function addText(blocks: Block[], { stream, text }: TextEvent): void {
  for (let rest = text; rest; ) {
    const last = blocks.at(-1);
    const [length, lines] =
      last?.type === "text" && last.stream === stream ? fitting(last, rest) : [0, 0];
    if (last?.type === "text" && length > 0) {
      const longer = last.text + rest.slice(0, length);
      blocks[blocks.length - 1] = { ...last, text: longer, lines: last.lines + lines };
      rest = rest.slice(length);
    } else {
      blocks.push({ id: nextId++, type: "text", stream, text: "", lines: 0 });
    }
  }
}

export function withEvents(
  output: Output,
  events: readonly (TextEvent | TableEvent | PlotEvent)[],
): Output {
  const blocks = [...output.blocks];
  for (const event of events) {
    if (event.type === "text") addText(blocks, event);
    else blocks.push({ id: nextId++, ...event });
  }
  let { droppedLines, droppedFigures } = output;
  let [texts, figures, characters] = [0, 0, 0];
  function stays(block: Block): boolean {
    if (block.type === "text") {
      if (++texts > MOST_TEXT_BLOCKS) droppedLines = Math.max(droppedLines + block.lines, 1);
      return texts <= MOST_TEXT_BLOCKS;
    }
    const fits = ++figures <= MOST_FIGURES && characters <= MOST_FIGURE_CHARACTERS;
    characters += (block.type === "plot" ? block.table : block).csv.length;
    if (!fits) droppedFigures++;
    return fits;
  }
  const kept = blocks.reverse().filter(stays).reverse();
  return { blocks: kept, droppedLines, droppedFigures };
}

/** As a terminal would leave it: without colour codes, and a line rewritten after `\r`. */
export function asOnTerminal(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: that is how colour codes begin
  const plain = text.replace(/\x1b\[[\d;?]*[A-Za-z]/g, "");
  if (!plain.includes("\r")) return plain;
  return plain
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}
