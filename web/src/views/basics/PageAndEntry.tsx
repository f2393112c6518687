import { heapPageAt } from "../../kernel/heap";
import { overlaps } from "../../kernel/kernel";
import { hasFlag, isKernelAddress, PAGE } from "../../kernel/paging";
import { takenAt } from "../../kernel/trees";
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
  stale: "old entry!",
};

interface PageAndEntryProps {
  scene: Scene;
  row: PageRow;
  boxes: { page: Box; entry: Box; frame: Box | undefined };
  /** Null unless this is the page in hand. */
  tone: Tone | null;
}

function describeEntry(
  { entry, frame, size }: PageRow,
  narrow: boolean,
): { top: string; bottom?: string } {
  if (!entry || frame === null) return { top: "empty" };
  if (!entry.present) return { top: "switched off" };
  const writable = hasFlag(entry.value, "writable");
  const rights = writable ? "read + write" : "read only";
  const byHand = `${writable ? "r + w" : "read"}, by hand`;
  const top = `${narrow ? "" : size > PAGE ? "2 MiB " : "frame "}${hex(frame)}`;
  return { top, bottom: hasFlag(entry.value, "by_hand") ? byHand : rights };
}

function describePage({ kernel, label, nodeName }: Scene, { page, size, vma }: PageRow): string {
  if (vma) return `${label(page) ?? "mapped"}${size > PAGE ? " · 2 MiB page" : ""}`;
  const heapPage = heapPageAt(kernel, page);
  if (heapPage) return `pieces of ${heapPage.chunkSize} bytes`;
  if (isKernelAddress(kernel, page)) return label(page) ?? "the kernel’s view";
  const taken = takenAt(kernel, page);
  if (!taken) return "not mapped";
  return nodeName(taken) === "guard"
    ? "guard page"
    : [label(page), "set aside"].filter(Boolean).join(", ");
}

export function PageAndEntry({ scene, row, boxes, tone }: PageAndEntryProps) {
  const { focus, marks } = scene;
  const { page, size, vma, entry, skipped } = row;
  const name = describePage(scene, row);
  const entryText = describeEntry(row, boxes.entry.width < 135);
  const named =
    marks.of("size").size > 0 &&
    focus.range !== null &&
    overlaps(focus.range, { start: page, end: page + size });
  // When the kernel decides, it looks at the mapping. A stale access looks at no entry either.
  const atEntry = tone !== null && tone !== "allowed" && tone !== "stale";
  const onward = tone === "reached" ? "lit reached" : "solid";
  const tag = tone && TAGS[tone];
  const pageClass = classes(
    "cell page",
    vma || heapPageAt(scene.kernel, page) ? "mapped" : "vacant",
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
          isStack={size > PAGE}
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
