// The place as a link. People store these, so every later page must read every earlier version.
// Version 1 names a machine of this server. Version 2 carries the journal that rebuilds one.

import { SELECTION_KINDS, type Selection } from "../kernel/place";
import { hex, parseAddress } from "../text/format";
import { DETAILS, type Detail } from "../wire/steps";
import {
  type Arrangement,
  PRESENTATIONS,
  TREE_MODES,
  USUAL,
  WALK_MODES,
  ZOOMS,
} from "./arrangement";
import { BENCH_TABS, type BenchTab } from "./bench";
import { LAYERS, type LayerName, TOOLS, type Tool, VIEWS, type View } from "./store";

export const LINK_VERSION = 2;

/** A step by what a rebuild of the kernel leaves alone: the nth time that a call passes a probe. */
export interface Anchor {
  call: number;
  probe: string;
  occurrence: number;
}

export interface Link {
  machine: string | null;
  position: number | null;
  anchor: Anchor | null;
  view: View | null;
  detail: Detail | null;
  layers: readonly LayerName[] | null;
  arrangement: Arrangement;
  selection: Selection | null;
  tool: Tool | null;
  rival: string | null;
  bench: BenchTab | null;
  /** What to open if there is no such machine. */
  lesson: string | null;
  task: string | null;
  /** Packed by the server. It is empty if the link was cut off before it. */
  journal: string | null;
}

export function oneOf<T extends string>(choices: readonly T[], text: unknown): T | null {
  return choices.find((choice) => choice === text) ?? null;
}

function parseAnchor(text: string): Anchor | null {
  const [, call, probe, occurrence] = text.match(/^(\d{1,15})\.(\w+)\.(\d{1,15})$/) ?? [];
  return probe ? { call: Number(call), probe, occurrence: Number(occurrence) } : null;
}

function parseArrangement(query: URLSearchParams): Arrangement {
  return {
    zoom: oneOf(ZOOMS, query.get("zoom")) ?? USUAL.zoom,
    trees: oneOf(TREE_MODES, query.get("trees")) ?? USUAL.trees,
    walk: oneOf(WALK_MODES, query.get("walk")) ?? USUAL.walk,
    present: oneOf(PRESENTATIONS, query.get("present")) ?? (query.has("present") ? "follow" : null),
  };
}

/** Parts that are missing or make no sense are null. */
export function parseLink(hash: string): Link & { version: number } {
  const query = new URLSearchParams(hash.replace(/^#/, ""));
  const version = Number(query.get("v") ?? 1);
  const step = query.get("step") ?? "";
  const layers = query.get("layers")?.split(/[.,]/);
  const selections = SELECTION_KINDS.flatMap((kind) => {
    const value = parseAddress(query.get(kind) ?? "");
    return value === null ? [] : [{ kind, value }];
  });
  // A link that was wrapped in a mail has blanks and quotation marks in it, and a full stop after it.
  const journal = query.get("journal")?.replace(/[\s>]/g, "") ?? (version === 2 ? "" : null);
  return {
    version,
    machine: query.get("machine") || null,
    position: /^\d{1,15}$/.test(step) ? Number(step) : null,
    anchor: parseAnchor(query.get("at") ?? ""),
    view: oneOf(VIEWS, query.get("view")),
    detail: oneOf(DETAILS, query.get("detail")),
    layers: layers ? LAYERS.filter((layer) => layers.includes(layer)) : null,
    arrangement: parseArrangement(query),
    selection: selections[0] ?? null,
    tool: oneOf(TOOLS, query.get("tool")),
    rival: query.get("with") || null,
    bench: oneOf(BENCH_TABS, query.get("bench")),
    lesson: query.get("lesson") || null,
    task: query.get("task") || null,
    journal: journal && (journal.match(/^[\w-]*/)?.[0] ?? ""),
  };
}

export function formatLink(link: Partial<Link>): string {
  const { anchor, selection, journal } = link;
  const unusual = Object.entries(link.arrangement ?? {}).filter(
    ([key, value]) => typeof value === "string" && value !== USUAL[key as keyof Arrangement],
  );
  const keys = {
    v: typeof journal === "string" ? 2 : 1,
    lesson: link.lesson,
    task: link.task,
    machine: link.machine,
    step: link.position,
    at: anchor && `${anchor.call}.${anchor.probe}.${anchor.occurrence}`,
    view: link.view,
    detail: link.detail,
    layers: link.layers?.join("."),
    ...Object.fromEntries(unusual),
    tool: link.tool,
    with: link.rival,
    bench: link.bench,
    ...(selection && { [selection.kind]: hex(selection.value) }),
    // It comes last and has a checksum, so a link cannot lose its end unnoticed.
    journal,
  };
  const given = Object.entries(keys).filter(([, value]) => value !== null && value !== undefined);
  return `#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** The link in a text, whichever server it names and whatever a mail program has done to it. */
export function findLink(text: string): ReturnType<typeof parseLink> | null {
  const isQuotedPrintable = text.includes("=3D");
  const plain = (isQuotedPrintable ? text.replace(/=\r?\n/g, "").replaceAll("=3D", "=") : text)
    .replace(/^[>\s]+|[\s\u00ad\u200b]/gm, "")
    .replaceAll("&amp;", "&")
    // A scanner for harmful links wraps each in an address of its own.
    .replace(/%(23|26|3D)/gi, decodeURIComponent);
  const hash = plain.match(/#v=\d+(&[\w.=&%-]*[\w=-])?/)?.[0];
  return hash ? parseLink(hash) : null;
}
