// What a name in a script stands for, as far as a glance at its text tells. The text is usually
// unfinished, so this reads backwards from the cursor rather than parsing it.

import type { ClientName } from "../api/scripts";

const MODULE = "pagewalk";
const MACHINE = "Machine";
const DEEPEST = 8;
const LITERALS = /#.*|("""|''')[\s\S]*?(?:\1|$(?![\s\S]))|(["'])(?:\\.|(?!\2)[^\\\n])*\2?/g;
const CLOSERS = ")]}";
const OPENERS = "([{";

/** Blanks strings and comments, so that their brackets and commas do not count. */
export function withoutLiterals(source: string): string {
  return source.replace(LITERALS, (literal) =>
    (literal[0] === "#" ? " " : "0").repeat(literal.length),
  );
}

/** The innermost bracket that is open at `end`, or -1. */
function openerBefore(code: string, end: number): number {
  for (let [at, depth] = [end - 1, 0]; at >= 0; at--) {
    if (CLOSERS.includes(code.charAt(at))) depth++;
    else if (OPENERS.includes(code.charAt(at)) && depth-- === 0) return at;
  }
  return -1;
}

/** Where the statement that goes on at `start` ends. */
function endOfStatement(code: string, start: number): number {
  let at = start;
  for (let depth = 0; at < code.length && (depth > 0 || !"\n;".includes(code.charAt(at))); at++)
    depth += Number(OPENERS.includes(code.charAt(at))) - Number(CLOSERS.includes(code.charAt(at)));
  return start + code.slice(start, at).trimEnd().length;
}

function wordBefore(code: string, end: number): string {
  return /\w*$/.exec(code.slice(Math.max(0, end - 80), end))?.[0] ?? "";
}

export function splitAtCommas(list: string): string[] {
  const parts = [""];
  const code = withoutLiterals(list);
  for (let [at, depth] = [0, 0]; at < list.length; at++) {
    depth += Number(OPENERS.includes(code.charAt(at))) - Number(CLOSERS.includes(code.charAt(at)));
    if (code[at] === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += list.charAt(at);
  }
  return parts.map((part) => part.trim());
}

/** The parameters of a signature as they are written, `*` and `/` among them. */
export function parametersOf({ signature }: ClientName): string[] {
  if (!signature?.startsWith("(")) return [];
  const code = withoutLiterals(signature);
  const end = [...code.matchAll(/\)/g)].find(({ index }) => openerBefore(code, index) === 0)?.index;
  return splitAtCommas(signature.slice(1, end)).filter(Boolean);
}

export interface CallSite {
  callee: ClientName;
  /** Where its bracket opens. */
  start: number;
  /** Up to the cursor. */
  written: string[];
}

/** The index of the parameter that is being written, or -1. */
export function activeParameter({ callee, written }: CallSite): number {
  const parameters = parametersOf(callee);
  const keyword = /^(\w+)\s*=(?!=)/.exec(written.at(-1) ?? "")?.[1];
  if (keyword) {
    const named = parameters.findIndex((each) => /^\w+/.exec(each)?.[0] === keyword);
    return named >= 0 ? named : parameters.findIndex((each) => each.startsWith("**"));
  }
  if (written.some((each) => /^\w+\s*=(?!=)/.test(each))) return -1;
  const positional = [...parameters.entries()].filter(([, each]) => each !== "/");
  const found = positional.find(
    ([, each], at) => at === written.length - 1 || each.startsWith("*"),
  );
  return found && found[1] !== "*" && !found[1].startsWith("**") ? found[0] : -1;
}

export class Names {
  private readonly code: string;

  constructor(
    private readonly known: readonly ClientName[],
    source: string,
  ) {
    this.code = withoutLiterals(source);
  }

  /** What may follow the dot at `dot`. */
  membersAt(dot: number, depth = DEEPEST): ClientName[] {
    const owner = this.typeBefore(dot, depth);
    return this.known.filter((name) => name.owner === owner);
  }

  /** The client's name that ends at `end`. */
  nameBefore(end: number, depth = DEEPEST): ClientName | undefined {
    const label = wordBefore(this.code, end);
    const dot = end - label.length - 1;
    const candidates = this.code[dot] === "." ? this.membersAt(dot, depth) : this.imported();
    return candidates.find((name) => name.label === label);
  }

  callAround(position: number): CallSite | null {
    const start = openerBefore(this.code, position);
    if (start < 0) return null;
    const callee = this.code[start] === "(" ? this.nameBefore(start) : undefined;
    if (callee)
      return { callee, start, written: splitAtCommas(this.code.slice(start + 1, position)) };
    // A list among the arguments still belongs to the call. A call of something else does not.
    return wordBefore(this.code, start) && this.code[start] === "(" ? null : this.callAround(start);
  }

  /** The names that need no `pagewalk.` before them. */
  imported(): ClientName[] {
    const imports = this.code.match(/from\s+pagewalk\s+import\s*(\([^)]*|.*)/g) ?? [];
    const words = new Set(imports.join(" ").split(/[^\w*]+/));
    return this.known.filter(
      ({ owner, label }) => owner === MODULE && (words.has(label) || words.has("*")),
    );
  }

  /** The type of the expression that ends at `end`. A list of a class is written `Class[]`. */
  private typeBefore(end: number, depth: number): string | null {
    const { code } = this;
    if (depth === 0) return null;
    const last = code.charAt(end - 1);
    if (last === ")" || last === "]") {
      const start = openerBefore(code, end - 1);
      if (start <= 0) return null;
      if (last === "]") return this.elementBefore(start, depth - 1);
      const callee = this.nameBefore(start, depth - 1);
      return callee ? this.typeOf(callee) : null;
    }
    const word = wordBefore(code, end);
    if (!word) return null;
    if (code[end - word.length - 1] !== ".")
      return this.typeOfVariable(word, end - word.length, depth - 1);
    const member = this.nameBefore(end, depth - 1);
    return member ? this.typeOf(member) : null;
  }

  private typeOf({ kind, label, returns, signature }: ClientName): string | null {
    if (kind === "class") return label;
    const element = /(?:list|tuple|Iterator|Sequence)\[(\w+)(?:, \.\.\.)?\]$/.exec(
      signature ?? "",
    )?.[1];
    return element ? `${element}[]` : returns;
  }

  private elementBefore(end: number, depth: number): string | null {
    return /^(\w+)\[\]$/.exec(this.typeBefore(end, depth) ?? "")?.[1] ?? null;
  }

  private typeOfVariable(word: string, at: number, depth: number): string | null {
    const { code } = this;
    if (word === MODULE || new RegExp(`import\\s+${MODULE}\\s+as\\s+${word}\\b`).test(code))
      return MODULE;
    const bindings = new RegExp(
      `(?<annotated>\\b${word} *: *(?:\\w+\\.)?(?<type>[A-Z]\\w*) *[,=)])|(?<assigned>^ *${word} *=(?!=))|` +
        `(?<entered> +as +${word}\\b)|(?<looped>\\bfor +${word} +in [^:\\n]*)`,
      "gm",
    );
    // In `t = t.select()`, the second `t` is still the one from before.
    const binding = [...code.slice(0, at).matchAll(bindings)].findLast(
      ({ groups, index }) => !groups?.assigned || endOfStatement(code, index) <= at,
    );
    if (!binding) return /^(m|machine)$/.test(word) ? MACHINE : null;
    const { type, assigned, entered } = binding.groups ?? {};
    const after = binding.index + binding[0].length;
    if (type) return type;
    if (entered) return this.typeBefore(binding.index, depth);
    return assigned
      ? this.typeBefore(endOfStatement(code, after), depth)
      : this.elementBefore(after, depth);
  }
}
