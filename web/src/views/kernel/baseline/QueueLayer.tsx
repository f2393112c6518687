// In place of superblocks, the baseline has one lock that all cores queue for.

import { Lock, LockOpen } from "lucide-react";
import { holdersOf, readLock } from "../../../kernel/locks";
import type { Picture } from "../../../kernel/picture";
import { vmaTree } from "../../../kernel/trees";
import { formatCores, plural } from "../../../text/format";
import { CoreBadge, classes, coreClass } from "../../../widgets/controls";
import { Term } from "../../../widgets/Tip";
import { Layer } from "../Layer";

function Cores({ cores, most, hollow }: { cores: number[]; most: number; hollow?: boolean }) {
  return (
    <span className="queued" title={formatCores(cores, cores.length)}>
      {cores.slice(0, most).map((core) => (
        <CoreBadge key={core} core={core} hollow={hollow} />
      ))}
      {cores.length > most && `+${cores.length - most}`}
    </span>
  );
}

export function QueueLayer({ scene: { kernel, marks } }: { scene: Picture }) {
  const { cores, outsideBucket } = kernel.geometry;
  const lock = readLock(kernel, vmaTree(outsideBucket));
  const holders = holdersOf(lock);
  const { waiters } = lock;
  const others = [...Array(cores).keys()].filter(
    (core) => !holders.includes(core) && !waiters.includes(core),
  );
  const [holder] = holders;
  const state = holder === undefined ? "free" : lock.writer === null ? "reading" : "writing";
  return (
    <Layer
      name="superblocks"
      title={
        <>
          One <Term name="lock" />
        </>
      }
      summary={
        <>
          the <Term name="baseline" /> has no superblocks: every mapping call and fault
          <span className="if-wide"> of {plural(cores, "core")}</span> needs it
        </>
      }
    >
      <div className="queue">
        <p data-testid="elsewhere">
          <Cores cores={others} most={waiters.length > 4 ? 2 : 8} hollow />
          {others.length > 0 ? "not asking" : "all cores want it"}
        </p>
        <p className={classes("line-up", waiters.length > 0 && "busy")} data-testid="queue">
          {waiters.length > 0 ? `${waiters.length} waiting` : "nobody waits"}
          <Cores cores={waiters} most={8} />
        </p>
        <p
          className={classes(
            "gate",
            holder !== undefined && `held ${coreClass(holder)}`,
            marks.has("lock", lock.key) && "changed",
          )}
          data-testid="gate"
        >
          {holder === undefined ? <LockOpen aria-hidden /> : <Lock aria-hidden />}
          <Cores cores={holders} most={3} />
          {state}
        </p>
      </div>
    </Layer>
  );
}
