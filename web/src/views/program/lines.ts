// The lines that buttons type. They use names where they can, so that they also run on the other design.

import { callsOf } from "../../api/application";
import { handleOfLock, TABLES_LOCK } from "../../kernel/locks";
import { isKernelAddress } from "../../kernel/paging";
import { bucketOf, claimedRuns, superblockRange } from "../../kernel/superblocks";
import { bucketOfTree, kindOfTree } from "../../kernel/trees";
import type { Scene } from "../../store/scene";
import { formatAddress } from "../../text/format";

/** The results that are worth a name, and the letters to suggest. */
export const NAME_LETTERS: Record<string, string> = {
  address: "pqrstuwxyz",
  node: "vw",
  lock_handle: "lmn",
  frame: "fg",
  descriptor: "def",
};

/** The lowest address that can be mapped. It lies below every superblock. */
const OUTSIDE = 0x10000n;

export function freshName({ recording }: Scene, type: string): string {
  const letters = [...(NAME_LETTERS[type] ?? "")];
  for (let round = 1; letters.length > 0; round++) {
    const name = letters
      .map((letter) => (round > 1 ? letter + round : letter))
      .find((each) => !Object.hasOwn(recording.status.names, each));
    if (name) return name;
  }
  return "";
}

/** The latest name of a value that passes the test. */
function nameWhere(scene: Scene, test: (value: bigint, type: string) => boolean) {
  return Object.entries(scene.recording.status.names).findLast(([name, hex]) =>
    test(BigInt(hex), scene.names.typeOf(name, hex) ?? "address"),
  )?.[0];
}

function addressIn(scene: Scene, bucket: number, wanted?: bigint): string | undefined {
  const { kernel } = scene;
  const isInside = (value: bigint, type: string) =>
    type === "address" && !isKernelAddress(kernel, value) && bucketOf(kernel, value) === bucket;
  const run = claimedRuns(kernel).find(({ owner }) => owner === bucket);
  const first = run && superblockRange(kernel, run.first).start;
  const any = wanted ?? (bucket === kernel.geometry.outsideBucket ? OUTSIDE : first);
  return (
    nameWhere(scene, (value) => value === wanted) ??
    nameWhere(scene, isInside) ??
    (any === undefined ? undefined : formatAddress(any))
  );
}

/** A lock's name, or else the call that returns it. No call does for a bucket without addresses. */
export function lockExpression(scene: Scene, key: number, guarded?: bigint): string | undefined {
  const name = nameWhere(scene, (value) => value === handleOfLock(key));
  if (name) return name;
  if (key >= TABLES_LOCK) return key === TABLES_LOCK ? "pt_high_mutex()" : undefined;
  const address = addressIn(scene, bucketOfTree(key), guarded);
  return address && `${kindOfTree(key) === "vma" ? "vma_lock" : "free_ranges_lock"}(${address})`;
}

/** A lock that is held must be reachable, even if nothing but its number leads to it. */
export function heldLockExpression(scene: Scene, key: number): string {
  return lockExpression(scene, key) ?? `LOCK_HANDLE_BASE + ${key}`;
}

/** Calls do not nest, so an argument that asks for a lock gets a line and a name first. */
export function linesFor(scene: Scene, call: string, args: string[], name = ""): string[] {
  const line = (values: string[]) => `${name && `${name} = `}${call}(${values.join(", ")})`;
  const [first = "", ...rest] = args;
  const inner = first.match(/^\s*(\w+)\s*\(/)?.[1] ?? "";
  if (callsOf(scene.recording.status)[inner]?.returns !== "lock_handle") return [line(args)];
  const lock = freshName(scene, "lock_handle");
  return [`${lock} = ${first.trim()}`, line([lock, ...rest])];
}
