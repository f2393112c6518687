// What the application holds between calls, and has to give back itself.

import { sum } from "d3-array";
import { frameAddress, lentFrames } from "../../kernel/frames";
import { handleOfLock, type Lock, locksHeldByHand } from "../../kernel/locks";
import { allBuckets } from "../../kernel/superblocks";
import { branchesIn, looseVmas, readNode, shapeOf, takenTree } from "../../kernel/trees";
import { submitOn } from "../../store/console";
import type { Scene } from "../../store/scene";
import { select, selectAddress } from "../../store/store";
import { formatCores, plural } from "../../text/format";
import { lockName, shortLockName } from "../../text/values";
import { CoreBadge } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { lockExpression } from "./values";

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
        {shortLockName(kernel, lock.key)} <small>{lock.writer === null ? "read" : "write"}</small>
        {lock.waiters.length > 0 && (
          <small className="failed">awaited by {formatCores(lock.waiters, 3)}</small>
        )}
      </span>
      {position === steps && isFree && (
        <button
          type="button"
          className="link"
          aria-label={`Unlock ${name} on core ${core}`}
          onClick={() => submitOn(core, `unlock(${lockExpression(scene, lock.key)})`)}
        >
          Unlock
        </button>
      )}
    </li>
  );
}

function belongingsOf({ kernel }: Scene): { text: string; show(): void }[] {
  const trees = allBuckets(kernel).map((bucket) => shapeOf(kernel, takenTree(bucket)));
  const tree = trees.find(({ count }) => count > 0);
  const taken = tree && branchesIn(tree, 0, 1)[0];
  const [loose] = looseVmas(kernel, 1);
  const frames = lentFrames(kernel);
  return [
    taken && {
      text: plural(
        sum(trees, ({ count }) => count),
        "range",
      ),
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
    <section className="holdings" aria-label="Held through the kernel API">
      <h3 className="eyebrow">
        Held through the <Term name="kernel API" />
      </h3>
      {locks.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
        <ul tabIndex={0} aria-label="Locks held by hand">
          {locks.flatMap((lock) =>
            lock.byHand.map((core) => (
              <HeldLock key={`${lock.key} ${core}`} scene={scene} lock={lock} core={core} />
            )),
          )}
        </ul>
      )}
      <p>
        {belongings.map(({ text, show }) => (
          <button key={text} type="button" onClick={show}>
            {text}
          </button>
        ))}
      </p>
    </section>
  );
}
