// What the application holds between calls, and has to give back itself.

import { sum } from "d3-array";
import { Hand } from "lucide-react";
import { frameAddress, lentFrames } from "../../kernel/frames";
import { handleOfLock, type Lock, locksHeldByHand } from "../../kernel/locks";
import { allBuckets } from "../../kernel/superblocks";
import { systemsOf } from "../../kernel/systems/systems";
import { branchesIn, looseVmas, readNode, shapeOf, takenTree } from "../../kernel/trees";
import { submitOn } from "../../store/console";
import type { Scene } from "../../store/scene";
import { getPage, select, selectAddress } from "../../store/store";
import { formatCores, plural } from "../../text/format";
import { lockName, shortLockName } from "../../text/values";
import { CoreBadge } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { heldLockExpression, linesFor } from "../program/lines";

function HeldLock({ scene, lock, core }: { scene: Scene; lock: Lock; core: number }) {
  const { kernel, names, position, recording } = scene;
  const { steps, held, activity } = recording.status;
  const name = lockName(kernel, lock.key);
  const handle = names.handle(handleOfLock(lock.key), position);
  const isFree = ["idle", "held"].includes(activity) && !held.some((each) => each.core === core);
  return (
    <li data-held={lock.key}>
      <CoreBadge core={core} />
      <span title={`Core ${core} holds ${name}`}>
        {handle && <code>{handle} </code>}
        {shortLockName(kernel, lock.key)}, {lock.writer === null ? "read" : "write"}
      </span>
      {lock.waiters.length > 0 && (
        <strong className="failed" title={`Awaited by ${formatCores(lock.waiters, 64)}`}>
          {lock.waiters.length} waiting
        </strong>
      )}
      {position === steps && isFree && scene.recording === getPage().recording && (
        <button
          type="button"
          className="link"
          aria-label={`Unlock ${name} on core ${core}`}
          onClick={() =>
            submitOn(core, linesFor(scene, "unlock", [heldLockExpression(scene, lock.key)]))
          }
        >
          Unlock
        </button>
      )}
    </li>
  );
}

/** Systems always have frames, and exmap and the region a range each. Their panel tells of those. */
function belongingsOf({ kernel }: Scene): { text: string; show(): void }[] {
  const trees = allBuckets(kernel).map((bucket) => shapeOf(kernel, takenTree(bucket)));
  const tree = trees.find(({ count }) => count > 0);
  const taken = tree && branchesIn(tree, 0, 1)[0];
  const [loose] = looseVmas(kernel, 1);
  const frames = lentFrames(kernel);
  const ranges = sum(trees, ({ count }) => count);
  const systems = systemsOf(kernel);
  const windows = systems.filter((system) => system === "exmap" || system === "snapshots").length;
  if (systems.length > 0 && ranges <= windows && !loose) return [];
  return [
    taken && {
      text: plural(ranges, "range"),
      show: () => selectAddress(readNode(kernel, taken.key).start),
    },
    loose && {
      text: plural(kernel.loose.size, "loose VMA"),
      show: () => selectAddress(loose.start),
    },
    frames.count > 0 && {
      text: plural(frames.count, "frame"),
      show: () => select({ kind: "frame", value: frameAddress(frames.first) }),
    },
  ].filter((each) => !!each);
}

export function Holdings({ scene }: { scene: Scene }) {
  const locks = locksHeldByHand(scene.kernel);
  const belongings = belongingsOf(scene);
  if (locks.length + belongings.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <ul className="holdings" tabIndex={0} aria-label="What the application holds">
      <li>
        <Hand aria-hidden /> <Term name="holdings">Held</Term>
      </li>
      {locks.flatMap((lock) =>
        lock.byHand.map((core) => (
          <HeldLock key={`${lock.key} ${core}`} scene={scene} lock={lock} core={core} />
        )),
      )}
      {belongings.map(({ text, show }) => (
        <li key={text}>
          <button type="button" className="belonging" onClick={show}>
            {text}
          </button>
        </li>
      ))}
    </ul>
  );
}
