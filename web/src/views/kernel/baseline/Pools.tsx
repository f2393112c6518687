// The baseline's frames: a pool for each core, the shared pool, and the list behind them.

import {
  type FreeBlock,
  freeBlockAt,
  freeList,
  type PagePool,
  readPool,
  SHARED_POOL,
} from "../../../kernel/baseline";
import { frameAddress, frameNumber } from "../../../kernel/frames";
import { FRAME_LIST_LOCK, readLock } from "../../../kernel/locks";
import type { Picture } from "../../../kernel/picture";
import { Grid } from "../../../layout/grid";
import { formatAddress, formatCount, plural } from "../../../text/format";
import { type Box, Brush, Canvas, centreOf, grow, type Point } from "../../../widgets/Canvas";
import type { Size } from "../../../widgets/Sized";
import { Term } from "../../../widgets/Tip";
import { LockState } from "../LockState";
import { useSelect } from "../selecting";

const MARGIN = 2;
const SHARED_SHARE = 0.24;
const MOST_COLUMNS = 16;

function arrange(size: Size, cores: number) {
  const inner = grow({ x: 0, y: 0, ...size }, -MARGIN);
  const width = inner.width * (1 - SHARED_SHARE);
  const columns = Math.min(cores, MOST_COLUMNS);
  const shared = { ...inner, x: inner.x + width + 4, width: inner.width - width - 4 };
  return { own: new Grid({ ...inner, width }, cores, columns), shared };
}

function describePool({ key, count, capacity }: PagePool): string {
  const name = key === SHARED_POOL ? "The shared pool" : `The pool of core ${key}`;
  return `${name}: ${formatCount(count)} of ${formatCount(capacity)} frames`;
}

/** A pool fills from the bottom with the free frames that it holds. */
function paintPool(brush: Brush, box: Box, { key, count, capacity }: PagePool): void {
  const colour = key === SHARED_POOL ? "muted" : Brush.core(key);
  const height = count > 0 ? Math.max(2, Math.min(count / capacity, 1) * box.height) : 0;
  brush.fill(box, "vacant", 3);
  if (height) brush.fill({ ...box, y: box.y + box.height - height, height }, colour, 2, 0.35);
  if (box.height < 24) {
    if (box.height >= 8)
      brush.text(key === SHARED_POOL ? "shared" : String(key), centreOf(box), "ink", 8);
    return;
  }
  const badge = { ...box, height: 13 };
  const isWide = box.width > 44;
  brush.fill(badge, colour, 3);
  brush.text(
    key === SHARED_POOL ? "shared" : isWide ? `core ${key}` : String(key),
    centreOf(badge),
    "on-core",
    9.5,
  );
  const foot = { ...box, y: box.y + box.height - 14, height: 14 };
  if (box.width > 22) brush.text(formatCount(count), centreOf(foot), "ink", isWide ? 11 : 9);
}

function PoolGauges({ scene: { kernel, marks } }: { scene: Picture }) {
  const { cores } = kernel.geometry;
  const pools = [...Array(cores).keys(), SHARED_POOL].map((key) => readPool(kernel, key));
  const marked = pools.filter(({ key }) => marks.has("page_pool", key)).map(({ key }) => key);
  function paint(brush: Brush, size: Size): void {
    const { own, shared } = arrange(size, cores);
    for (const pool of pools) {
      const cell = pool.key === SHARED_POOL ? shared : own.cell(pool.key);
      paintPool(brush, grow(cell, cores > MOST_COLUMNS ? -0.5 : -1.5), pool);
      if (marked.includes(pool.key)) brush.outline(cell, "mark", 4, 1.5);
    }
  }
  function describe(point: Point, size: Size): string {
    const { own, shared } = arrange(size, cores);
    return describePool(readPool(kernel, point.x >= shared.x ? SHARED_POOL : own.indexAt(point)));
  }
  return (
    <Canvas
      className="frame-trees page-pools"
      label={
        pools
          .filter(({ count }) => count > 0)
          .map(describePool)
          .join("; ") || "All pools are empty"
      }
      paint={paint}
      dependsOn={[pools.map(({ count }) => count).join(), marked.join()]}
      describe={describe}
    />
  );
}

/** All of RAM from left to right, with the runs that are in the list. */
function ListMap({ scene: { kernel, place } }: { scene: Picture }) {
  const select = useSelect();
  const { frameCount } = kernel.geometry;
  const { blocks, frames } = freeList(kernel);
  const shown = frameNumber(place.frame);
  const frameAt = ({ x }: Point, { width }: Size) =>
    Math.max(
      0,
      Math.min(Math.floor(((x - MARGIN) / (width - 2 * MARGIN)) * frameCount), frameCount - 1),
    );
  function paint(brush: Brush, size: Size): void {
    const bar = grow({ x: 0, y: 0, ...size }, -MARGIN);
    const boxOf = ({ first, count }: FreeBlock) => ({
      ...bar,
      x: bar.x + (first / frameCount) * bar.width,
      width: Math.max(1, (count / frameCount) * bar.width),
    });
    brush.fill(bar, "use-kernel", 3);
    for (const box of blocks.map(boxOf)) brush.fill(box, "vacant");
    for (const block of blocks.filter((each) => boxOf(each).width > 80)) {
      brush.text(`${formatCount(block.count)} free`, centreOf(boxOf(block)), "ink", 10);
    }
    brush.outline(grow(boxOf({ first: shown, count: 1 }), 1), "ink", 1, 1.5);
  }
  return (
    <Canvas
      className="free-list"
      label={`The list has ${plural(frames, "frame")} in ${plural(blocks.length, "run")}`}
      paint={paint}
      dependsOn={[blocks, shown]}
      onPick={(point, size) => select.frame(frameAt(point, size))}
      describe={(point, size) => {
        const block = freeBlockAt(kernel, frameAt(point, size));
        if (!block) return "In use, or in a pool";
        return `A run of ${plural(block.count, "free frame")} at ${formatAddress(frameAddress(block.first))}`;
      }}
    />
  );
}

export function Pools({ scene }: { scene: Picture }) {
  const { kernel } = scene;
  const lock = readLock(kernel, FRAME_LIST_LOCK);
  return (
    <div>
      <h3>
        Free frames in the <Term name="page pool">pools</Term>, at most{" "}
        {formatCount(kernel.geometry.poolCapacity)} a core
      </h3>
      <PoolGauges scene={scene} />
      <h3>
        <Term name="free list">Free list</Term>: {plural(freeList(kernel).blocks.length, "run")}{" "}
        <LockState lock={lock} brief />
      </h3>
      <ListMap scene={scene} />
    </div>
  );
}
