// The place as a link. People store these, so every later page must read version 1.

import { SELECTION_KINDS, type Selection } from "../kernel/place";
import { hex, parseAddress } from "../text/format";
import { DETAILS, type Detail } from "../wire/steps";
import { BENCH_TABS, type BenchTab } from "./bench";
import { TOOLS, type Tool, VIEWS, type View } from "./store";

export const LINK_VERSION = 1;

export interface Link {
  machine: string | null;
  position: number | null;
  view: View | null;
  detail: Detail | null;
  selection: Selection | null;
  tool: Tool | null;
  rival: string | null;
  bench: BenchTab | null;
}

export function oneOf<T extends string>(choices: readonly T[], text: unknown): T | null {
  return choices.find((choice) => choice === text) ?? null;
}

/** Parts that are missing or make no sense are null. */
export function parseLink(hash: string): Link & { version: number } {
  const query = new URLSearchParams(hash.replace(/^#/, ""));
  const step = query.get("step") ?? "";
  const selections = SELECTION_KINDS.flatMap((kind) => {
    const value = parseAddress(query.get(kind) ?? "");
    return value === null ? [] : [{ kind, value }];
  });
  return {
    version: Number(query.get("v") ?? LINK_VERSION),
    machine: query.get("machine") || null,
    position: /^\d{1,15}$/.test(step) ? Number(step) : null,
    view: oneOf(VIEWS, query.get("view")),
    detail: oneOf(DETAILS, query.get("detail")),
    selection: selections[0] ?? null,
    tool: oneOf(TOOLS, query.get("tool")),
    rival: query.get("with") || null,
    bench: oneOf(BENCH_TABS, query.get("bench")),
  };
}

export function formatLink(link: Link): string {
  const { machine, position, view, detail, selection, tool, rival, bench } = link;
  const query = new URLSearchParams({ v: String(LINK_VERSION) });
  for (const [key, value] of Object.entries({
    machine,
    step: position,
    view,
    detail,
    tool,
    with: rival,
    bench,
  })) {
    if (value !== null) query.set(key, String(value));
  }
  if (selection) query.set(selection.kind, hex(selection.value));
  return `#${query}`;
}
