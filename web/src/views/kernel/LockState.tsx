import { Hand, Lock as LockIcon } from "lucide-react";
import { holdersOf, type Lock } from "../../kernel/locks";
import { formatCores } from "../../text/format";
import { classes, coreClass } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";

const MOST_LISTED = 3;

function holdingOf(lock: Lock): string {
  const holders = holdersOf(lock);
  if (holders.length === 0) return "unlocked";
  return `${lock.writer === null ? "read" : "write"}-locked by ${formatCores(holders, MOST_LISTED)}`;
}

/** `brief` is for where there is little room, and leaves the rest to the tooltip. */
export function LockState({ lock, brief = false }: { lock: Lock; brief?: boolean }) {
  const { key, byHand, waiters } = lock;
  const holders = holdersOf(lock);
  const [holder] = holders;
  const awaited = waiters.length > 0 ? ` · awaited by ${formatCores(waiters, MOST_LISTED)}` : "";
  const isBrief = brief && holder !== undefined;
  return (
    <span
      className={classes("lock", holder !== undefined && `held ${coreClass(holder)}`)}
      data-lock={key}
      title={isBrief || awaited ? holdingOf(lock) + awaited : undefined}
    >
      {byHand.length > 0 && <Hand role="img" aria-label="held by hand" />}
      {isBrief && byHand.length === 0 && <LockIcon role="img" aria-label="locked by" />}
      <Term name={byHand.length > 0 ? "held by hand" : "lock"}>
        {isBrief ? formatCores(holders, 1) : holdingOf(lock)}
      </Term>
      {awaited && (
        <span className={classes("awaited", brief && "brief")} data-waiting={waiters.length}>
          <span>{awaited}</span>
        </span>
      )}
    </span>
  );
}
