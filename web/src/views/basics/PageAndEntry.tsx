import { contains } from "../../kernel/kernel";
import { type Entry, hasFlag } from "../../kernel/paging";
import type { PageRow } from "../../layout/basics";
import type { Scene } from "../../store/scene";
import { selectAddress } from "../../store/store";
import { formatAddress, hex, plural, shortAddress } from "../../text/format";
import type { Box } from "../../widgets/Canvas";
import { classes, pressable } from "../../widgets/controls";
import type { Tone } from "./actor";
import { Arrow, Cell, Skipped, Tag } from "./shapes";

const TAGS: Partial<Record<Tone, string>> = {
  fault: "page fault!",
  refused: "refused",
  allowed: "allowed",
};

interface PageAndEntryProps {
  scene: Scene;
  row: PageRow;
  boxes: { page: Box; entry: Box; frame: Box | undefined };
  /** Null unless this is the page in hand. */
  tone: Tone | null;
}

function describeEntry(entry: Entry | null, narrow: boolean): { top: string; bottom?: string } {
  if (!entry?.frame) return { top: "empty" };
  if (!entry.present) return { top: "switched off" };
  const bottom = hasFlag(entry.value, "writable") ? "read + write" : "read only";
  return { top: `${narrow ? "" : "frame "}${hex(entry.frame)}`, bottom };
}

export function PageAndEntry({ scene, row, boxes, tone }: PageAndEntryProps) {
  const { focus, marks } = scene;
  const { page, vma, entry, skipped } = row;
  const name = vma ? (scene.label(page) ?? "mapped") : "not mapped";
  const entryText = describeEntry(entry, boxes.entry.width < 125);
  const named = marks.of("size").size > 0 && focus.range !== null && contains(focus.range, page);
  // When the kernel decides, it looks at the mapping and not at the entry.
  const atEntry = tone !== null && tone !== "allowed";
  const onward = tone === "reached" ? "lit reached" : "solid";
  const tag = tone && TAGS[tone];
  const pageClass = classes(
    "cell page",
    vma ? "mapped" : "vacant",
    named && "changed",
    tone && `in-hand ${tone}`,
  );
  const entryClass = classes(
    "cell entry",
    entry?.present ? "filled" : "vacant",
    entry && marks.has("entry", entry.key) && "changed",
    atEntry && `in-hand ${tone}`,
  );
  const label = `Page ${formatAddress(page)}, ${name}; its entry: ${entryText.top}`;
  return (
    <g data-page={hex(page)}>
      {skipped > 0n && <Skipped above={boxes.page} text={plural(skipped, "page")} />}
      <Arrow from={boxes.page} to={boxes.entry} kind={atEntry ? `lit ${tone}` : "faint"} />
      {boxes.frame && (
        <Arrow from={boxes.entry} to={boxes.frame} kind={entry?.present ? onward : "off"} />
      )}
      <g className={pageClass} {...pressable(label, () => selectAddress(page))}>
        <Cell
          box={boxes.page}
          top={name}
          bottom={boxes.page.width < 130 ? shortAddress(page) : formatAddress(page)}
        />
      </g>
      <g className={entryClass}>
        <Cell box={boxes.entry} {...entryText} />
      </g>
      {tag && <Tag on={tone === "fault" ? boxes.entry : boxes.page} tone={tone} text={tag} />}
    </g>
  );
}
