// The values that fit a parameter, for the form's pickers and the console's completion.

import {
  handleOfLock,
  holdersOf,
  type Lock,
  lockOfHandle,
  locksHeldByHand,
  readLock,
  TABLES_LOCK,
} from "../../kernel/locks";
import { bucketOf } from "../../kernel/superblocks";
import { freeTree, looseVmas, type Node, readNode, vmaTree } from "../../kernel/trees";
import type { Scene } from "../../store/scene";
import { formatAddress, formatSize, parseAddress, shortAddress } from "../../text/format";
import { lockName } from "../../text/values";
import type { CallSpec, ParamSpec } from "../../wire/schema";
import { heldLockExpression, lockExpression } from "./lines";
import { descriptors } from "./systemValues";

export interface Value {
  /** As the call language takes it. */
  text: string;
  /** The name, or else words for what has none. */
  label: string;
  about: string;
  type: string;
  value: bigint;
}

const MOST_LOOSE = 4;

function describeVma({ kind, start, end }: Node): string {
  if (kind !== "vma" && kind !== "loose") return "no longer a VMA";
  return `${kind === "loose" ? "loose " : ""}VMA of ${formatSize(end - start)} at ${shortAddress(start)}`;
}

function describe({ kernel }: Scene, type: string, value: bigint): string {
  const lock = lockOfHandle(value);
  if (type === "lock_handle" && lock !== null) return lockName(kernel, lock).replace(/^the /, "");
  if (type === "node") return value ? describeVma(readNode(kernel, value)) : "no VMA";
  return type === "number" ? String(BigInt.asIntN(64, value)) : formatAddress(value);
}

/** The bound names, latest first. */
export function boundValues(scene: Scene): Value[] {
  return Object.entries(scene.recording.status.names)
    .reverse()
    .map(([name, hex]) => {
      const value = BigInt(hex);
      const type =
        scene.names.typeOf(name, hex) ?? (lockOfHandle(value) === null ? "address" : "lock_handle");
      return { text: name, label: name, about: describe(scene, type, value), type, value };
    });
}

/** Handles that have no name: of the locks in sight or held, or of the VMAs in sight or loose. */
function unnamedValues(scene: Scene, type: string): Value[] {
  const { kernel, place } = scene;
  if (type === "node") {
    return [...looseVmas(kernel, MOST_LOOSE), ...(place.vma ? [place.vma] : [])].map((vma) => ({
      text: formatAddress(vma.key),
      label: `VMA ${scene.nodeName(vma) ?? shortAddress(vma.start)}`,
      about: describeVma(vma),
      type,
      value: vma.key,
    }));
  }
  if (type !== "lock_handle") return [];
  const held = locksHeldByHand(kernel).map(({ key }) => key);
  const keys = new Set([...held, vmaTree(place.bucket), freeTree(place.bucket), TABLES_LOCK]);
  return [...keys].flatMap((key) => {
    const text = held.includes(key) ? heldLockExpression(scene, key) : lockExpression(scene, key);
    const about = describe(scene, type, handleOfLock(key));
    return text ? [{ text, label: about, about, type, value: handleOfLock(key) }] : [];
  });
}

/** An entry is made of a frame's physical address and flags. */
export function typeWanted({ type, choices }: ParamSpec): string {
  return choices === "PTE_" ? "frame" : type;
}

export function valuesFor(scene: Scene, param: ParamSpec): Value[] {
  if (param.name === "fd") return descriptors(scene);
  const type = typeWanted(param);
  if (!["address", "frame", "node", "lock_handle"].includes(type)) return [];
  const named = boundValues(scene).filter((each) => each.type === type && each.value !== 0n);
  const others = unnamedValues(scene, type).filter(
    ({ value }) => !named.some((each) => each.value === value),
  );
  return [...named, ...others];
}

export interface NeededLock extends Lock {
  forWriting: boolean;
  /** The address that the call is about. */
  address: bigint;
  isHeldBy(core: number): boolean;
}

/** The lock that a call needs, if its first argument is a name or a number and so says which. */
export function lockNeeded(
  scene: Scene,
  { holds, params }: CallSpec,
  first: string,
): NeededLock | null {
  const { kernel } = scene;
  const text = first.trim();
  const value =
    boundValues(scene).find((each) => each.text === text)?.value ??
    (/^0x/i.test(text) ? parseAddress(text) : null);
  if (!holds || value === null) return null;
  const address = params[0]?.type === "node" ? readNode(kernel, value).start : value;
  const bucket = address ? bucketOf(kernel, address) : null;
  if (bucket === null) return null;
  const lock = readLock(kernel, holds.includes("VMA") ? vmaTree(bucket) : freeTree(bucket));
  const forWriting = holds.includes("writing");
  return {
    ...lock,
    forWriting,
    address,
    isHeldBy: (core) => (forWriting ? lock.writer === core : holdersOf(lock).includes(core)),
  };
}
