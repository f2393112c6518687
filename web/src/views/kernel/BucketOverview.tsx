import { max, sum } from "d3-array";
import { Lock } from "lucide-react";
import { readLock } from "../../kernel/locks";
import type { Picture } from "../../kernel/picture";
import { allBuckets, claimedRuns } from "../../kernel/superblocks";
import { freeTree, shapeOf, vmaTree } from "../../kernel/trees";
import { formatCount, formatSize, plural } from "../../text/format";
import { classes, coreClass } from "../../widgets/controls";
import { useSelect } from "./selecting";

export function BucketOverview({ scene, onPick }: { scene: Picture; onPick(): void }) {
  const select = useSelect();
  const { kernel, place } = scene;
  const buckets = allBuckets(kernel).map((bucket) => {
    const locks = [vmaTree(bucket), freeTree(bucket)].map((key) => readLock(kernel, key));
    return {
      bucket,
      outside: bucket === kernel.geometry.outsideBucket,
      vmas: kernel.table.number("tree.count", vmaTree(bucket)),
      frees: kernel.table.number("tree.count", freeTree(bucket)),
      bytes: shapeOf(kernel, vmaTree(bucket)).bytes,
      superblocks: sum(claimedRuns(kernel), (run) => (run.owner === bucket ? run.count : 0)),
      locked: locks.some((lock) => lock.writer !== null || lock.readers.length > 0),
    };
  });
  const most = max(buckets, ({ vmas }) => vmas) || 1;
  const dense = buckets.length > 10;
  return (
    <div className={classes("overview", dense && "dense")}>
      {buckets.map(({ bucket, outside, vmas, frees, bytes, superblocks, locked }) => {
        const details = [
          `${formatSize(bytes)} mapped`,
          plural(frees, "free range"),
          ...(outside ? [] : [plural(superblocks, "superblock")]),
        ];
        return (
          <button
            key={bucket}
            type="button"
            className={classes(outside ? "core-none" : coreClass(bucket), vmas === 0 && "unused")}
            aria-current={bucket === place.bucket}
            title={details.join(", ")}
            data-bucket={bucket}
            onClick={() => {
              select.bucket(bucket);
              onPick();
            }}
          >
            <strong className="core-name">
              {outside ? "outside" : `core ${bucket}`}
              {locked && <Lock role="img" aria-label="locked" />}
            </strong>
            <span>{dense && vmas > 999 ? formatCount(vmas) : plural(vmas, "VMA")}</span>
            <span className="bar" style={{ "--share": vmas / most } as React.CSSProperties} />
            {!dense && details.map((detail) => <small key={detail}>{detail}</small>)}
          </button>
        );
      })}
    </div>
  );
}
