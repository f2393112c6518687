import { least } from "d3-array";
import { type FrameUse, frameAddress, frameUse, mapperOf } from "../../kernel/frames";
import { ascending, contains } from "../../kernel/kernel";
import { PAGE } from "../../kernel/paging";
import { heapRegion } from "../../kernel/systems/blocks";
import { cachedPageIn } from "../../kernel/systems/storage";
import type { Scene } from "../../store/scene";
import { select } from "../../store/store";
import { formatWord, hex } from "../../text/format";
import { blockName } from "../../text/systems";
import type { Box } from "../../widgets/Canvas";
import { classes, pressable } from "../../widgets/controls";
import type { Tone } from "./actor";
import { Cell, roomIn } from "./shapes";

const USES = {
  free: "free",
  pooled: "free",
  lent: "the program’s own",
  heap: "for malloc",
  taken: "just taken",
  kernel: "the kernel’s",
  table: "page table",
  absent: "no memory here",
};

/** The physical address of the word in hand, or else of the first that is not zero. */
function wordIn(
  { kernel, place, staleAccess }: Scene,
  frame: bigint,
  size: bigint,
): bigint | undefined {
  const words = kernel.table.column("word.value");
  const inHand = staleAccess?.frame
    ? staleAccess.frame + (staleAccess.address % PAGE)
    : place.walk.physical;
  if (inHand !== null && frame <= inHand && inHand < frame + size && words.has(inHand & -8n))
    return inHand & -8n;
  return least(kernel.words.get(frame) ?? [], ascending);
}

function contentsOf(scene: Scene, frame: bigint, count: number, use: FrameUse): string {
  const { kernel, label } = scene;
  const at = wordIn(scene, frame, frameAddress(count));
  const holds = at === undefined ? null : `holds ${formatWord(kernel.table.get("word.value", at))}`;
  const named = (name: string | null, text: string) => (name ? `${name}: ${text}` : text);
  const page = mapperOf(kernel, frame)?.address;
  // The name is that of the word, which may lie anywhere in the page.
  const address = (page ?? kernel.geometry.linearBase + frame) + ((at ?? frame) - frame);
  const unread = kernel.geometry.hasProgram ? "bytes not recorded" : "all zeros";
  if (use === "data") return named(label(address), holds ?? (count > 1 ? "512 frames" : unread));
  if (use === "absent" && kernel.geometry.isInOsv) return "OSv’s own";
  const cached = use === "lent" && cachedPageIn(kernel, frame);
  if (cached) return holds ? named(label(address), holds) : blockName(kernel, cached.block);
  if (use === "lent" && !holds && contains(heapRegion(kernel), address)) return USES.heap;
  if (!holds) return USES[use];
  if (use === "heap" || use === "lent") return named(label(address), holds);
  return frame === scene.staleAccess?.frame ? `${USES[use]}, ${holds}` : USES[use];
}

export function Frame(props: {
  scene: Scene;
  number: number;
  count: number;
  box: Box;
  tone: Tone | null;
}) {
  const { scene, number, count, box, tone } = props;
  const frame = frameAddress(number);
  const use = frameUse(scene.kernel, number);
  const text = contentsOf(scene, frame, count, use);
  const shown = text.length > roomIn(box) ? text.replace(/^.*: /, "") : text;
  // The page table's own frames come and go too, but they are not part of the story.
  const changed = use !== "table" && scene.marks.has("frame", frame);
  return (
    <g
      className={classes(
        "cell frame",
        use === "free" || use === "pooled" ? "vacant" : use,
        changed && "changed",
        tone && `in-hand ${tone}`,
      )}
      {...pressable(`Frame ${hex(frame)}, ${text}`, () => select({ kind: "frame", value: frame }))}
    >
      <Cell
        box={box}
        top={shown}
        bottom={count > 1 ? `2 MiB at ${hex(frame)}` : hex(frame)}
        isStack={count > 1}
      />
    </g>
  );
}
