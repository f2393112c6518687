// The looks that all systems share. Each differs from the others by more than its colour.

import type { CSSProperties } from "react";
import type { BlockKind } from "../../kernel/systems/blocks";
import type { PageState } from "../../kernel/systems/vmcache";

export interface Tone {
  /** The name of one of the style sheet's colours. */
  colour: string;
  fill: "none" | "soft" | "hatched" | "solid";
}

export const TONES = {
  absent: { colour: "line-strong", fill: "none" },
  data: { colour: "use-data", fill: "soft" },
  ageing: { colour: "use-data", fill: "hatched" },
  shared: { colour: "accent", fill: "soft" },
  sharedAgeing: { colour: "accent", fill: "hatched" },
  locked: { colour: "use-table", fill: "solid" },
  pooled: { colour: "accent", fill: "solid" },
  old: { colour: "use-table", fill: "soft" },
  used: { colour: "use-heap", fill: "solid" },
  busy: { colour: "mark", fill: "hatched" },
  lost: { colour: "bad", fill: "hatched" },
  records: { colour: "use-kernel", fill: "soft" },
} as const satisfies Record<string, Tone>;

export const STATE_TONES: Record<PageState, Tone> = {
  Evicted: TONES.absent,
  Unlocked: TONES.data,
  Marked: TONES.ageing,
  Shared: TONES.shared,
  Locked: TONES.locked,
};

export const BLOCK_TONES: Record<BlockKind, Tone> = {
  used: TONES.used,
  free: TONES.data,
  busy: TONES.busy,
  lost: TONES.lost,
  records: TONES.records,
  untouched: TONES.absent,
  other: TONES.absent,
};

/** The props that give an element a tone, for systems.css. */
export function toned({ colour, fill }: Tone) {
  return { "data-fill": fill, style: { "--tone": `var(--${colour})` } as CSSProperties };
}
