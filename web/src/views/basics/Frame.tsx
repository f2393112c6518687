import { frameAddress, frameUse, mapperOf } from "../../kernel/frames";
import { PAGE, pageOf } from "../../kernel/paging";
import type { Scene } from "../../store/scene";
import { select } from "../../store/store";
import { formatWord, hex } from "../../text/format";
import type { Box } from "../../widgets/Canvas";
import { classes, pressable } from "../../widgets/controls";
import type { Tone } from "./actor";
import { Cell } from "./shapes";

const USES = {
  free: "free",
  taken: "just taken",
  kernel: "the kernel’s",
  table: "page table",
  absent: "no memory here",
};

/** The word at the address in hand, or else the first that is not zero. */
function wordIn({ kernel, place }: Scene, frame: bigint): bigint | undefined {
  const words = kernel.table.column("word.value");
  const { physical } = place.walk;
  let word =
    physical !== null && pageOf(physical) === frame ? words.get(physical & -8n) : undefined;
  for (let at = frame; !word && at < frame + PAGE; at += 8n) word = words.get(at);
  return word;
}

function contentsOf(scene: Scene, frame: bigint): string {
  const word = wordIn(scene, frame);
  const page = mapperOf(scene.kernel, frame)?.address;
  const owner = page === undefined ? null : scene.label(page);
  return `${owner ? `${owner}: ` : ""}${word ? `holds ${formatWord(word)}` : "all zeros"}`;
}

export function Frame(props: { scene: Scene; number: number; box: Box; tone: Tone | null }) {
  const { scene, number, box, tone } = props;
  const frame = frameAddress(number);
  const use = frameUse(scene.kernel, number);
  const text = use === "data" ? contentsOf(scene, frame) : USES[use];
  // The page table's own frames come and go too, but they are not part of the story.
  const changed = use !== "table" && scene.marks.has("frame", frame);
  return (
    <g
      className={classes(
        "cell frame",
        use === "free" ? "vacant" : use,
        changed && "changed",
        tone && `in-hand ${tone}`,
      )}
      {...pressable(`Frame ${hex(frame)}, ${text}`, () => select({ kind: "frame", value: frame }))}
    >
      <Cell box={box} top={text} bottom={hex(frame)} />
    </g>
  );
}
