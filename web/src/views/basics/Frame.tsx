import { frameAddress, frameUse, mapperOf } from "../../kernel/frames";
import { PAGE } from "../../kernel/paging";
import type { Scene } from "../../store/scene";
import { select } from "../../store/store";
import { formatWord, hex } from "../../text/format";
import type { Box } from "../../widgets/Canvas";
import { classes, pressable } from "../../widgets/controls";
import type { Tone } from "./actor";
import { Cell } from "./shapes";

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

/** The word at the address in hand, or else the first that is not zero. */
function wordIn({ kernel, place }: Scene, frame: bigint, size: bigint): bigint | undefined {
  const words = kernel.table.column("word.value");
  const { physical } = place.walk;
  const isInside = physical !== null && frame <= physical && physical < frame + size;
  let word = isInside ? words.get(physical & -8n) : undefined;
  for (let at = frame; !word && at < frame + PAGE; at += 8n) word = words.get(at);
  return word;
}

function contentsOf(scene: Scene, frame: bigint, size: bigint): string {
  const word = wordIn(scene, frame, size);
  const page = mapperOf(scene.kernel, frame)?.address;
  const owner = scene.label(page ?? scene.kernel.geometry.linearBase + frame);
  return `${owner ? `${owner}: ` : ""}${word ? `holds ${formatWord(word)}` : size > PAGE ? "512 frames" : "all zeros"}`;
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
  const size = frameAddress(count);
  const hasContents = (use === "lent" || use === "heap") && wordIn(scene, frame, size);
  const text = use === "data" || hasContents ? contentsOf(scene, frame, size) : USES[use];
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
        top={text}
        bottom={count > 1 ? `2 MiB at ${hex(frame)}` : hex(frame)}
        isStack={count > 1}
      />
    </g>
  );
}
