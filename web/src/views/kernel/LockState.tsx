import { Hand } from "lucide-react";
import { holdersOf, type Lock } from "../../kernel/locks";
import { formatCores } from "../../text/format";
import { classes, coreClass } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";

const MOST_LISTED = 3;

export function holdingOf(lock: Lock): string {
  const holders = holdersOf(lock);
  if (holders.length === 0) return "unlocked";
  return `${lock.writer === null ? "read" : "write"}-locked by ${formatCores(holders, MOST_LISTED)}`;
}

export function LockState({ lock }: { lock: Lock }) {
  const { key, byHand, waiters } = lock;
  const [holder] = holdersOf(lock);
  const awaited = waiters.length > 0 ? ` · awaited by ${formatCores(waiters, MOST_LISTED)}` : "";
  return (
    <span
      className={classes("lock", holder !== undefined && `held ${coreClass(holder)}`)}
      data-lock={key}
      title={awaited && holdingOf(lock) + awaited}
    >
      {byHand.length > 0 && <Hand role="img" aria-label="held by hand" />}
      <Term name={byHand.length > 0 ? "held by hand" : "lock"}>{holdingOf(lock)}</Term>
      {awaited}
    </span>
  );
}
