import { parser } from "@lezer/cpp";
import { classHighlighter, highlightCode } from "@lezer/highlight";

import type { Token } from "../../layout/wrap";

/** The lines of a C++ file, each cut into coloured pieces. */
export function highlight(source: string): Token[][] {
  const lines: Token[][] = [[]];
  const addText = (text: string, classes: string) => {
    const className = /keyword|comment|string|number|typeName|meta/.exec(classes)?.[0] ?? "";
    const last = lines.at(-1)?.at(-1);
    if (last?.className === className) last.text += text;
    else lines.at(-1)?.push({ text, className });
  };
  highlightCode(source, parser.parse(source), classHighlighter, addText, () => lines.push([]));
  return lines;
}
