// The buddy allocator: a tree of halves with a row for each order, and each order's free list.

import { group, max } from "d3-array";
import { type Block, heapRegion, sizeOf } from "../../../kernel/systems/blocks";
import {
  alignedPieces,
  buddyBlocks,
  buddyList,
  orderOf,
  sizeOfOrder,
} from "../../../kernel/systems/buddy";
import { windowAround } from "../../../layout/cells";
import type { Scene } from "../../../store/scene";
import { clip, formatCount, formatSize } from "../../../text/format";
import { heapOffset } from "../../../text/systems";
import { classes, pressable } from "../../../widgets/controls";
import { Drawing, type Size } from "../../../widgets/Sized";
import { Term } from "../../../widgets/Tip";
import { useSelect } from "../../kernel/selecting";
import { BLOCK_TONES, toned } from "../tones";
import { BlockLegend, currentBlock } from "./Blocks";
import { describeBlock, nameOfBlock, pointerOf, stateClasses } from "./looks";

const SIZES_WIDTH = 38;
const LISTS_WIDTH = 172;
const MORE_WIDTH = 32;
const NARROWEST = 24;
const LETTER = 5.8;

function Orders({ scene, blocks, size }: { scene: Scene; blocks: Block[]; size: Size }) {
  const { kernel, marks } = scene;
  const select = useSelect();
  const roots = alignedPieces(heapRegion(kernel));
  const highest = max(roots, (root) => orderOf(sizeOf(root))) ?? 0;
  const whole = size.width - SIZES_WIDTH - LISTS_WIDTH;
  const margin = blocks.length * NARROWEST > whole ? MORE_WIDTH : 0;
  const [left, room] = [SIZES_WIDTH + margin, whole - 2 * margin];
  const around = currentBlock(scene, blocks) ?? 0;
  const [first, end] = windowAround(blocks.length, around, Math.floor(room / NARROWEST));
  const leaves = blocks.slice(first, end);
  const width = room / leaves.length;
  const pitch = Math.min(size.height / (highest + 1), 34);
  const height = pitch - (pitch > 16 ? 4 : 2);

  /** The blocks of an order that have been halved, each over the leaves below it. */
  function halved(order: number) {
    const span = sizeOfOrder(order);
    const isWhole = (start: bigint) =>
      roots.some((root) => root.start <= start && start + span <= root.end);
    const below = [...leaves.entries()].filter(([, leaf]) => sizeOf(leaf) < span);
    return [...group(below, ([, leaf]) => leaf.start & -span)]
      .filter(([start]) => isWhole(start))
      .map(([start, under]) => (
        <rect
          key={start}
          className="halved"
          x={left + (under[0]?.[0] ?? 0) * width + 1}
          width={under.length * width - 2}
          height={height}
          rx={3}
        />
      ));
  }

  function leaf(block: Block, x: number) {
    const about = describeBlock(scene, block);
    const letters = Math.floor((width - 3) / LETTER);
    const name = nameOfBlock(scene, block);
    return (
      <g
        key={block.start}
        className={classes("shape", stateClasses(scene, block))}
        {...toned(BLOCK_TONES[block.kind])}
        {...pressable(about, () => select.address(pointerOf(scene, block)))}
      >
        <title>{about}</title>
        <rect x={x + 1} width={width - 2} height={height} rx={3} />
        {(block.kind === "used" || name.length <= letters) && (
          <text className="tight" x={x + width / 2} y={height / 2}>
            {clip(name, letters)}
          </text>
        )}
      </g>
    );
  }

  /** Leads to the nearest of the blocks that are left out. */
  function more(count: number, next: Block | undefined, x: number, where: string) {
    if (!next) return null;
    const label = `${formatCount(count)} more ${where}`;
    return (
      <text
        className="more"
        x={x}
        y={height / 2}
        {...pressable(label, () => select.address(next.start))}
      >
        +{count}
      </text>
    );
  }

  return Array.from({ length: highest + 1 }, (_, order) => order).map((order) => {
    const list = buddyList(kernel, order);
    const shown = list.slice(0, list.length > 2 ? 1 : 2).map((start) => heapOffset(kernel, start));
    const rest =
      list.length > shown.length ? [`${formatCount(list.length - shown.length)} more`] : [];
    return (
      <g key={order} transform={`translate(0 ${1 + (highest - order) * pitch})`} data-order={order}>
        <text className="order" x={SIZES_WIDTH - 6} y={height / 2}>
          {formatSize(sizeOfOrder(order))}
        </text>
        {order === 0 && more(first, blocks[first - 1], left - margin / 2, "below")}
        {order === 0 && more(blocks.length - end, blocks[end], left + room + margin / 2, "above")}
        {halved(order)}
        {leaves.map(
          (block, i) => orderOf(sizeOf(block)) === order && leaf(block, left + i * width),
        )}
        <g
          className={classes(
            "free-list",
            marks.has("buddy_list", order) && "changed",
            list.length === 0 && "unused",
          )}
        >
          <rect x={size.width - LISTS_WIDTH + 10} width={LISTS_WIDTH - 10} height={height} rx={3} />
          <text x={size.width - LISTS_WIDTH + 16} y={height / 2}>
            {[...shown, ...rest].join(" → ") || "empty"}
          </text>
        </g>
      </g>
    );
  });
}

export function Buddy({ scene }: { scene: Scene }) {
  const blocks = buddyBlocks(scene.kernel);
  return (
    <div className="system-part buddy">
      <div className="part-head">
        <h3>
          <Term name="buddy">Buddy</Term>{" "}
          <span className="muted">each plain bar has been halved into the blocks below it</span>
        </h3>
        <BlockLegend blocks={blocks} />
        <h3 className="lists-head">Free lists</h3>
      </div>
      <Drawing className="buddy-tree" label="The buddy allocator’s blocks by order">
        {(size) => <Orders scene={scene} blocks={blocks} size={size} />}
      </Drawing>
    </div>
  );
}
