// A linked list of blocks. A long one shows its head, and the block that is in hand.

import { Fragment } from "react";
import { contains } from "../../../kernel/kernel";
import { type Block, sizeOf } from "../../../kernel/systems/blocks";
import type { Scene } from "../../../store/scene";
import { formatCount, formatSize } from "../../../text/format";
import { heapOffset } from "../../../text/systems";
import { classes } from "../../../widgets/controls";
import { useSelect } from "../../kernel/selecting";
import { BLOCK_TONES, type Tone, toned } from "../tones";
import { describeBlock, pointerOf, stateClasses } from "./looks";

interface ChainProps {
  scene: Scene;
  blocks: Block[];
  most: number;
  /** For a list whose blocks all have one size. */
  withoutSizes?: boolean;
  tone?: Tone;
}

export function Chain({ scene, blocks, most, withoutSizes, tone }: ChainProps) {
  const select = useSelect();
  const inHand = blocks.findIndex((block) => contains(block, scene.place.address));
  const head = Array.from({ length: Math.min(most, blocks.length) }, (_, index) => index);
  const shown = inHand >= most ? [...head.slice(0, -2), inHand] : head;
  const skipped = (count: number) =>
    count > 0 && <span className="link-gap">{formatCount(count)} more</span>;
  if (blocks.length === 0) return <span className="chain muted">empty</span>;
  return (
    <span className="chain">
      {shown.map((index, place) => {
        const block = blocks[index] as Block;
        const name = block.kind === "used" && scene.label(pointerOf(scene, block));
        return (
          <Fragment key={block.start}>
            {skipped(index - (shown[place - 1] ?? -1) - 1)}
            <span>
              <button
                type="button"
                className={classes("chip", stateClasses(scene, block))}
                title={describeBlock(scene, block)}
                {...toned(tone ?? BLOCK_TONES[block.kind])}
                onClick={() => select.address(pointerOf(scene, block))}
              >
                {!withoutSizes && <b>{formatSize(sizeOf(block))} </b>}
                <code>{name || heapOffset(scene.kernel, block.start)}</code>
              </button>
            </span>
          </Fragment>
        );
      })}
      {skipped(blocks.length - (shown.at(-1) ?? 0) - 1)}
    </span>
  );
}
