import { contains } from "../../kernel/kernel";
import type { Node } from "../../kernel/trees";
import type { Scene } from "../../store/scene";
import { clip, formatBytes, plainProt } from "../../text/format";
import type { Box } from "../../widgets/Canvas";
import { classes } from "../../widgets/controls";
import type { Tone } from "./actor";

/** The bracket beside a mapping's pages. */
export function Mapping({
  scene,
  vma,
  box,
  tone,
}: {
  scene: Scene;
  vma: Node;
  box: Box;
  tone: Tone;
}) {
  const right = box.x + box.width;
  const name = scene.label(vma.start);
  const lines = [
    ...(name ? [clip(name, 12)] : []),
    formatBytes(vma.end - vma.start),
    plainProt(vma.prot),
  ];
  const shown = name && box.height < 48 ? [lines[0], lines[2]] : lines;
  const judged = contains(vma, scene.place.address) && (tone === "allowed" || tone === "refused");
  return (
    <g className={classes("mapping", judged && tone)}>
      <path d={`M${right + 6},${box.y + 1}h-2q-5,0 -5,5v${box.height - 12}q0,5 5,5h2`} />
      {shown.map((line, index) => (
        <text
          key={line}
          className={index ? "bottom" : name ? "name" : "top"}
          x={right - 10}
          y={box.y + box.height / 2 + (index - (shown.length - 1) / 2) * 16}
        >
          {line}
        </text>
      ))}
    </g>
  );
}
