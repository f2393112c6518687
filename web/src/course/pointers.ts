// What a link in a lesson's prose points at.

import { SYSTEMS } from "../kernel/systems/systems";
import { GLOSSARY, type TermName } from "../text/glossary";

const PLACES = {
  layer: ["superblocks", "bucket", "walk", "frames"],
  system: SYSTEMS,
  mode: ["table", "shape"],
  basics: ["pages", "table", "frames"],
  ui: ["console", "timeline", "step", "source", "cores", "gdb"],
} as const;

type Place = keyof typeof PLACES;
export type NameIn<P extends Place> = (typeof PLACES)[P][number];

/** Something that the page can show or open. */
export type Pointer =
  | { kind: "address" | "frame" | "bucket"; expression: string }
  | { [P in Place]: { kind: P; name: NameIn<P> } }[Place]
  | { kind: "probe" | "example" | "lesson"; name: string };

export type Target = Pointer | { kind: "term"; name: TermName } | { kind: "web"; url: string };

/** Names, numbers and arithmetic. A click must not make a call or bind a name. */
function onlyComputes(expression: string): boolean {
  return /^[\w\s+\-*/%&|^~<>()]+$/.test(expression) && !/\w\s*\(/.test(expression);
}

function parseShow(path: string): Pointer | null {
  const [, kind = "", rest = ""] = path.match(/^(\w+)\/(.+)$/) ?? [];
  if (kind === "address" || kind === "frame" || kind === "bucket")
    return onlyComputes(rest) ? { kind, expression: rest } : null;
  if (kind === "probe") return { kind, name: rest };
  const names: readonly string[] = Object.hasOwn(PLACES, kind) ? PLACES[kind as Place] : [];
  return names.includes(rest) ? ({ kind, name: rest } as Pointer) : null;
}

function findTerm(word: string): TermName | undefined {
  const terms = Object.keys(GLOSSARY) as TermName[];
  const plain = (text: string) => text.toLowerCase().replace(/[-_\s]+/g, " ");
  return terms.find((term) => term === word) ?? terms.find((term) => plain(term) === plain(word));
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Null for a link that is to be shown as its text alone. */
export function parseTarget(href: string): Target | null {
  if (/^https?:\/\//i.test(href)) return { kind: "web", url: href };
  const [, scheme, path = ""] = unescaped(href).match(/^(\w+):(.+)$/) ?? [];
  if (scheme === "show") return parseShow(path);
  if (scheme === "example" || scheme === "lesson") return { kind: scheme, name: path };
  const term = scheme === "term" ? findTerm(path) : undefined;
  return term ? { kind: "term", name: term } : null;
}
