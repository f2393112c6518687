// The heap's blocks in the order of their addresses: a few in full, and all of them as cells.

import type { ReactNode } from "react";
import { contains } from "../../../kernel/kernel";
import { type Block, heapRegion, indexFrom, sizeOf } from "../../../kernel/systems/blocks";
import { windowAround } from "../../../layout/cells";
import type { Scene } from "../../../store/scene";
import { formatCount, formatSize } from "../../../text/format";
import { BLOCK_WORDS, heapOffset } from "../../../text/systems";
import { classes } from "../../../widgets/controls";
import { useSize } from "../../../widgets/Sized";
import { useSelect } from "../../kernel/selecting";
import { Cells } from "../Cells";
import { Legend } from "../Legend";
import { BLOCK_TONES, toned } from "../tones";
import { describeBlock, isTouched, nameOfBlock, pointerOf, stateClasses } from "./looks";

const NARROWEST = 74;

interface BlocksProps {
  scene: Scene;
  blocks: Block[];
}

export function currentBlock({ kernel, place }: Scene, blocks: Block[]): number | null {
  const isInHeap = contains(heapRegion(kernel), place.address);
  return isInHeap ? Math.min(indexFrom(blocks, place.address), blocks.length - 1) : null;
}

export function BlockLegend({ blocks }: { blocks: Block[] }) {
  const kinds = new Set(blocks.map(({ kind }) => kind));
  const tones = Object.entries(BLOCK_WORDS)
    .filter(([kind]) => kinds.has(kind as Block["kind"]))
    .map(([kind, word]) => [word, BLOCK_TONES[kind as Block["kind"]]]);
  return <Legend tones={Object.fromEntries(tones)} />;
}

/** Widths grow with the logarithm of size. */
export function BlockStrip({ scene, blocks, heading }: BlocksProps & { heading: ReactNode }) {
  const select = useSelect();
  const { ref, size } = useSize<HTMLDivElement>();
  const most = Math.max(3, Math.floor(size.width / NARROWEST) - 1);
  const [first, end] = windowAround(blocks.length, currentBlock(scene, blocks) ?? 0, most);
  const pick = (block: Block) => select.address(pointerOf(scene, block));
  const more = (count: number, next: number, where: string) =>
    count > 0 && (
      <button
        type="button"
        className="more-blocks"
        aria-label={`${formatCount(count)} more ${where}`}
        onClick={() => pick(blocks[next] as Block)}
      >
        +{formatCount(count)}
      </button>
    );
  return (
    <div className="system-part block-strip">
      <div className="part-head">
        <h3>{heading}</h3>
        <BlockLegend blocks={blocks} />
      </div>
      <div ref={ref} className="strip-blocks">
        {more(first, first - 1, "below")}
        {blocks.slice(first, end).map((block) => (
          <div key={block.start} style={{ flexGrow: Math.log2(Number(sizeOf(block))) - 3 }}>
            <button
              type="button"
              className={classes(
                "chip",
                Boolean(block.header) && "headed",
                stateClasses(scene, block),
              )}
              title={describeBlock(scene, block)}
              {...toned(BLOCK_TONES[block.kind])}
              onClick={() => pick(block)}
            >
              <b>{nameOfBlock(scene, block)}</b> {formatSize(sizeOf(block))}
            </button>
            <code className={classes(block.kind === "untouched" && "top")}>
              {block.kind === "untouched" && "▲ top "}
              {heapOffset(scene.kernel, block.start)}
            </code>
          </div>
        ))}
        {more(blocks.length - end, end, "above")}
      </div>
    </div>
  );
}

export function BlockCells({ scene, blocks }: BlocksProps) {
  const select = useSelect();
  const at = (index: number) => blocks[index] as Block;
  return (
    <Cells
      heading="All blocks"
      label="The heap’s blocks"
      count={blocks.length}
      current={currentBlock(scene, blocks)}
      cellAt={(index) => ({
        tone: BLOCK_TONES[at(index).kind],
        title: formatSize(sizeOf(at(index))),
        // Looking a name up takes time, and only a large cell has room for it.
        get lines() {
          return [nameOfBlock(scene, at(index))];
        },
      })}
      isMarked={(index) => isTouched(scene, at(index))}
      describe={(index) => describeBlock(scene, at(index))}
      onPick={(index) => select.address(pointerOf(scene, at(index)))}
    />
  );
}
