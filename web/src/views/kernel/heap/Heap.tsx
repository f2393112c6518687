// The heap from the top down: its pools, one pool's pages, and one page's chunks.

import { sum } from "d3-array";
import { useState } from "react";
import {
  chunksPerPage,
  type HeapPage,
  type HeapPool,
  heapPageAt,
  heapPools,
  usedChunks,
} from "../../../kernel/heap";
import type { Kernel } from "../../../kernel/kernel";
import { HEAP_LOCK, readLock } from "../../../kernel/locks";
import { PAGE } from "../../../kernel/paging";
import type { Scene } from "../../../store/scene";
import {
  formatAddress,
  formatBytes,
  formatCount,
  plural,
  shortAddress,
} from "../../../text/format";
import { classes } from "../../../widgets/controls";
import { Drawing } from "../../../widgets/Sized";
import { Term } from "../../../widgets/Tip";
import { VirtualList } from "../../../widgets/VirtualList";
import { LockState } from "../LockState";
import { useSelect } from "../selecting";
import { Chunks } from "./Chunks";

export function summariseHeap(kernel: Kernel): string {
  const pools = heapPools(kernel);
  const bytes = sum(pools, ({ chunkSize, chunksUsed }) => chunkSize * chunksUsed);
  const [chunks, pages] = [
    sum(pools, (pool) => pool.chunksUsed),
    sum(pools, (pool) => pool.pages.length),
  ];
  return `${formatBytes(BigInt(bytes))} in ${plural(chunks, "chunk")}, on ${plural(pages, "page")} of ${pools.length} pools`;
}

const gauge = (share: number) => ({ "--share": share }) as React.CSSProperties;

function PoolCard(props: { pool: HeapPool; isShown: boolean; isChanged: boolean; onPick(): void }) {
  const { pool, isShown, isChanged, onPick } = props;
  const { chunkSize, chunksUsed, pages } = pool;
  const capacity = pages.length * chunksPerPage(chunkSize);
  const description = `Pool of ${chunkSize} bytes: ${formatCount(chunksUsed)} of ${plural(capacity, "chunk")} used, on ${plural(pages.length, "page")}`;
  return (
    <button
      type="button"
      className={classes(pages.length === 0 && "unused", isChanged && "changed")}
      style={gauge(chunksUsed / (capacity || 1))}
      aria-current={isShown}
      title={description}
      data-pool={chunkSize}
      onClick={onPick}
    >
      <strong>{chunkSize} B</strong>
      <span>
        {pages.length === 0
          ? "empty"
          : capacity < 1000
            ? `${chunksUsed}/${capacity}`
            : formatCount(chunksUsed)}
      </span>
    </button>
  );
}

function PageList({ scene, pool, shown }: { scene: Scene; pool: HeapPool; shown: HeapPage }) {
  const select = useSelect();
  const capacity = chunksPerPage(pool.chunkSize);
  function row(index: number) {
    const page = pool.pages[index] as HeapPage;
    const used = usedChunks(scene.kernel, page).length;
    return (
      <button
        key={page.key}
        type="button"
        className="heap-page"
        style={gauge(used / capacity)}
        aria-current={page === shown}
        title={`The page at ${formatAddress(page.start)}`}
        onClick={() => select.address(page.start)}
      >
        <span>{shortAddress(page.start, 7)}</span>
        <span>
          {used}/{capacity}
        </span>
      </button>
    );
  }
  return (
    <VirtualList
      className="heap-pages"
      label="The pool’s pages"
      count={pool.pages.length}
      rowHeight={24}
      centre={pool.pages.indexOf(shown)}
      subject={pool.key}
      row={row}
    />
  );
}

export function Heap({ scene }: { scene: Scene }) {
  const { kernel, focus, place, marks, follows } = scene;
  const select = useSelect();
  // A pool without a page has no address to select, so it stays in sight only until the next move.
  const [empty, setEmpty] = useState<{ scene: Scene; chunkSize: number }>();
  const pools = heapPools(kernel);
  const wanted =
    empty?.scene === scene
      ? empty.chunkSize
      : (follows && focus.chunkSize) || place.heapPage?.chunkSize;
  const pool =
    pools.find(({ chunkSize }) => chunkSize === wanted) ??
    pools.find(({ pages }) => pages.length > 0) ??
    pools[0];
  if (!pool) return <p className="empty">This kernel has no heap.</p>;
  const justCut = heapPageAt(kernel, kernel.geometry.linearBase + place.frame);
  const page = [place.heapPage, justCut, pool.pages[0]].find(
    (each) => each?.chunkSize === pool.chunkSize,
  );
  const smallest = (pools[pools.indexOf(pool) - 1]?.chunkSize ?? 0) + 1;
  return (
    <>
      <div className="heap-pools">
        {pools.map((each) => (
          <PoolCard
            key={each.key}
            pool={each}
            isShown={each === pool}
            isChanged={marks.has("heap_pool", each.key)}
            onPick={() =>
              each.pages[0]
                ? select.address(each.pages[0].start)
                : setEmpty({ scene, chunkSize: each.chunkSize })
            }
          />
        ))}
      </div>
      <div className="tree-head">
        <h3>
          <Term name="pool">Pool</Term> for {smallest} to{" "}
          {Math.min(pool.chunkSize, Number(PAGE) - 1)} bytes
        </h3>
        <span className="muted">
          each page is cut into {chunksPerPage(pool.chunkSize)}{" "}
          <Term name="chunk">{chunksPerPage(pool.chunkSize) > 1 ? "chunks" : "chunk"}</Term>
        </span>
        <LockState lock={readLock(kernel, HEAP_LOCK)} />
      </div>
      <div className="heap-pool">
        {page ? (
          <PageList scene={scene} pool={pool} shown={page} />
        ) : (
          <p className="muted">No page yet. The first malloc of this size takes a frame.</p>
        )}
        <Drawing className="chunks" label="The chunks of one page">
          {(size) => <Chunks scene={scene} chunkSize={pool.chunkSize} page={page} size={size} />}
        </Drawing>
      </div>
    </>
  );
}
