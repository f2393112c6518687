// Where in a scenario the cursor stands, and what the JSON Schema allows there.
// A syntax tree is of little use for this, since a key that is half typed is no valid YAML.

export interface Rules {
  description?: string;
  type?: string | string[];
  enum?: string[];
  properties?: Record<string, Rules>;
  items?: Rules;
  anyOf?: Rules[];
  $ref?: string;
  $defs?: Record<string, Rules>;
}

export interface Spot {
  /** The keys that lead to it. Lists do not count. */
  path: string[];
  /** Whether a key may begin here, and whether a value may. A list's item can be either. */
  takesKey: boolean;
  takesValue: boolean;
}

const INDENT = /^\s*(?:-\s+)*/;
const TOKEN = /"[^"]*"?|\$\{[^}]*\}?|(?<!\S)#.*|(\w+):(?=\s)|[{}[\],]/g;

const indentOf = (line: string) => INDENT.exec(line)?.[0] ?? "";

function keysAbove(lines: string[], column: number): string[] {
  const path: string[] = [];
  let innermost = column;
  for (const line of lines.toReversed()) {
    const { length } = indentOf(line);
    const key = /^\w+(?=:(\s|$))/.exec(line.slice(length))?.[0];
    if (!key || length >= innermost) continue;
    path.unshift(key.toLowerCase());
    innermost = length;
  }
  return path;
}

/** `before` is the text up to the word that is being typed. Null in a comment. */
export function spotAfter(before: string): Spot | null {
  const lines = before.split("\n");
  const line = lines.pop() ?? "";
  const open: { key: string | null; isList: boolean }[] = [];
  let key: string | null = null;
  for (const [token, word] of line.matchAll(TOKEN)) {
    if (token.startsWith("#")) return null;
    if (word) key ??= word.toLowerCase();
    else if (token === "{" || token === "[") {
      open.push({ key, isList: token === "[" });
      key = null;
    } else if (token === "}" || token === "]") key = open.pop()?.key ?? key;
    else if (token === "," && open.length > 0) key = null;
  }
  const indent = indentOf(line);
  const keys = [...keysAbove(lines, indent.length), ...open.map((each) => each.key), key];
  const isItem = open.at(-1)?.isList ?? indent.includes("-");
  const isAtStart = open.length > 0 ? /[{,]\s*$/.test(line) && !isItem : line === indent;
  return {
    path: keys.filter((each) => each !== null),
    takesKey: key === null && isAtStart,
    takesValue: key !== null || isItem,
  };
}

function alternatives(rules: Rules | undefined, schema: Rules): Rules[] {
  if (!rules) return [];
  const referred = schema.$defs?.[rules.$ref?.split("/").at(-1) ?? ""];
  const inner = [referred, rules.items, ...(rules.anyOf ?? [])];
  return [rules, ...inner.flatMap((each) => alternatives(each, schema))];
}

export function rulesAt(schema: Rules, path: string[]): Rules[] {
  return path.reduce(
    (outer, key) => outer.flatMap(({ properties }) => alternatives(properties?.[key], schema)),
    [schema],
  );
}
