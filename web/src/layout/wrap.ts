// Wraps highlighted source into rows of equal height, so that no line is cut off.

export interface Token {
  text: string;
  className: string;
}

export interface SourceRow {
  /** The line of the file, from 1. */
  line: number;
  continues: boolean;
  tokens: Token[];
}

/** Where the row that begins at `from` ends: after a space, a bracket or a dot, if one is near. */
function breakAfter(text: string, from: number, room: number): number {
  if (text.length - from <= room) return text.length;
  const row = text.slice(from, from + room);
  const pauses = [" ", "(", "."].map((mark) => row.lastIndexOf(mark) + 1);
  return from + (pauses.find((pause) => pause > room / 3) ?? room);
}

function cut(tokens: Token[], from: number, to: number): Token[] {
  let end = 0;
  return tokens.flatMap(({ text, className }) => {
    const start = end;
    end += text.length;
    const piece = text.slice(Math.max(from - start, 0), Math.max(to - start, 0));
    return piece ? [{ text: piece, className }] : [];
  });
}

/** Indentation is halved, since the pane is narrow. */
export function wrapSource(lines: Token[][], columns: number): SourceRow[] {
  return lines.flatMap((tokens, index) => {
    const text = tokens.map((token) => token.text).join("");
    const rows: SourceRow[] = [];
    let from = text.length - text.trimStart().length;
    const indent = Math.min(Math.floor(from / 2), Math.floor(columns / 3));
    do {
      const continues = rows.length > 0;
      const margin = " ".repeat(indent + (continues ? 4 : 0));
      const to = breakAfter(text, from, Math.max(columns - margin.length, 8));
      rows.push({
        line: index + 1,
        continues,
        tokens: [{ text: margin, className: "" }, ...cut(tokens, from, to)],
      });
      from = to;
    } while (from < text.length);
    return rows;
  });
}
