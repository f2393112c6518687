const LINK = /!?\[([^[\]]*)\]\((?:<[^<>]*>|(?:[^()\s]|\([^()\s]*\))*)\)/g;
const EMPHASIS = /(?<![\w*])(\*{1,3}|_{1,2})(?=\S)([^*_]*[^\s*_])\1(?![\w*])/g;

/** A lesson's sentence for a caption, which has only words. Code stays as it was typed. */
export function withoutMarkdown(text: string): string {
  return text
    .replace(LINK, "$1")
    .split("`")
    .map((piece, index) => (index % 2 ? piece : piece.replace(EMPHASIS, "$2")))
    .join("");
}
