// The types of docs/wire.md in words, and captions with their arguments filled in.

import { isOwnFile, specOf } from "../api/application";
import type { Call } from "../api/types";
import { reservationOwner } from "../kernel/frames";
import type { Kernel } from "../kernel/kernel";
import {
  ALLOCATOR_LOCK,
  FILES_LOCK,
  FRAME_LIST_LOCK,
  HEAP_LOCK,
  lockOfHandle,
  REGION_LOCK,
  TABLES_LOCK,
  TRANSACTIONS_LOCK,
} from "../kernel/locks";
import { frameOf, hasFlag, LEVEL_NAMES } from "../kernel/paging";
import { FREE, RESERVED } from "../kernel/superblocks";
import { systemOfStep } from "../kernel/systems/systems";
import { bucketOfTree, kindOfTree } from "../kernel/trees";
import { ERRORS, setBits } from "../wire/schema";
import type { Step } from "../wire/steps";
import { BASELINE_CAPTIONS } from "./baseline";
import * as format from "./format";
import { unpackName } from "./systems";

export function bucketName({ geometry }: Kernel, bucket: number): string {
  if (geometry.isBaseline) return "the whole address space";
  return bucket === geometry.outsideBucket ? "the outside bucket" : `bucket ${bucket}`;
}

/** The flags of an entry, as the letters that the walk shows. */
export function entryFlags(value: bigint): string[] {
  const letters = { present: "P", writable: "W", huge: "PS", no_execute: "NX" };
  return Object.entries(letters)
    .filter(([flag]) => hasFlag(value, flag))
    .map(([, letter]) => letter);
}

/** Why an entry that names a frame is not present. */
export function absence(value: bigint): "retired" | "hidden" | null {
  if (hasFlag(value, "present")) return null;
  return hasFlag(value, "retired") ? "retired" : hasFlag(value, "hidden") ? "hidden" : null;
}

function formatEntry(value: bigint): string {
  const frame = frameOf(value);
  if (frame === null) return "empty";
  const flags = absence(value) ?? entryFlags(value).join(" ");
  return `${format.formatAddress(frame)} ${flags}${hasFlag(value, "by_hand") ? " by hand" : ""}`;
}

const TREE_NOUNS = { vma: "VMA", free: "free-range", taken: "taken-range" };
const SINGLE_LOCKS: Record<number, string> = {
  [TABLES_LOCK]: "the lock of the shared page tables",
  [HEAP_LOCK]: "the heap’s lock",
  [FRAME_LIST_LOCK]: "the lock of the list of free frames",
  [FILES_LOCK]: "the lock of the files",
  [ALLOCATOR_LOCK]: "the heap allocator’s lock",
  [REGION_LOCK]: "the lock of the region’s tables",
  [TRANSACTIONS_LOCK]: "the lock of the region’s transactions",
};

function nameAfterTree(kernel: Kernel, tree: number, what: string): string {
  const noun = `${TREE_NOUNS[kindOfTree(tree)]} ${what}`;
  if (kernel.geometry.isBaseline) return `the global ${noun}`;
  return `the ${noun} of ${bucketName(kernel, bucketOfTree(tree))}`;
}

export function lockName(kernel: Kernel, key: number): string {
  return SINGLE_LOCKS[key] ?? nameAfterTree(kernel, key, "lock");
}

/** For a list of locks: "VMAs of 0", "free ranges of 0", "page tables". */
export function shortLockName(kernel: Kernel, key: number): string {
  const single = {
    [TABLES_LOCK]: "page tables",
    [HEAP_LOCK]: "heap",
    [FRAME_LIST_LOCK]: "free list",
    [FILES_LOCK]: "files",
    [ALLOCATOR_LOCK]: "allocator",
    [REGION_LOCK]: "region’s tables",
    [TRANSACTIONS_LOCK]: "transactions",
  }[key];
  const [bucket, { isBaseline, outsideBucket }] = [bucketOfTree(key), kernel.geometry];
  const whose = isBaseline ? "" : bucket === outsideBucket ? " outside" : ` of ${bucket}`;
  return single ?? `${kindOfTree(key) === "vma" ? "VMAs" : "free ranges"}${whose}`;
}

export function formatValue(kernel: Kernel, type: string, value: bigint): string {
  const number = Number(value);
  switch (type) {
    case "address":
    case "frame":
    case "entry":
      return format.formatAddress(value);
    case "size":
      return format.formatBytes(value);
    case "value":
    case "packed":
      return format.formatWord(value);
    case "name":
      return value ? `“${unpackName(value)}”` : "none";
    case "pte":
      return formatEntry(value);
    case "level":
      return LEVEL_NAMES[number] ?? String(value);
    case "prot":
      return format.formatProt(number);
    case "access":
      return value ? "write" : "read";
    case "error":
      return Object.keys(ERRORS).find((name) => ERRORS[name]?.code === number) ?? "no error";
    case "cores":
      return format.formatCores(setBits(value));
    case "owner":
      if (number < RESERVED) return `core ${number}`;
      return number === FREE ? "255 free" : "254 reserved";
    case "tree":
      return nameAfterTree(kernel, number, "tree");
    case "lock":
      return lockName(kernel, number);
    case "lock_handle": {
      const key = lockOfHandle(value);
      return key === null ? format.formatAddress(value) : lockName(kernel, key);
    }
    case "node":
      return value ? format.shortAddress(kernel.table.get("node.start", value)) : "none";
    case "reservation": {
      const { core, kind } = reservationOwner(value);
      return `core ${core}’s ${kind === "fixed" ? "" : `${kind} `}reservation`;
    }
    default:
      return format.formatCount(BigInt.asIntN(64, value));
  }
}

/** A node may be reused later, so a VMA's handle is told by the address that the call was given. */
export function formatResult(kernel: Kernel, call: Call): string {
  if (call.error) return call.error;
  const type = specOf(call)?.returns ?? "value";
  const value = BigInt(call.value ?? 0);
  if (type !== "node") return formatValue(kernel, type, value);
  const where = call.function === "new_vma" ? "at" : "that contains";
  return value ? `the VMA ${where} ${format.shortAddress(BigInt(call.args[0] ?? 0))}` : "0, no VMA";
}

/** Why a call failed: the kernel's own reason if it gave one, or else what the error means. */
export function whyFailed({
  error,
  reason,
}: {
  error?: string | null;
  reason?: string | null;
}): string {
  return reason ?? ERRORS[error ?? ""]?.about ?? "The call failed.";
}

/** A step of code above the kernel API, other than the systems that come with the kernel. */
export function isApplicationStep(step: Step): boolean {
  const isOfSystem = systemOfStep(step) || step.file.startsWith("guest/apps/storage/");
  return (step.file.startsWith("guest/apps/") && !isOfSystem) || isOwnFile(step.file);
}

export function titleOf(step: Step, plain: boolean): string {
  if (plain && step.spec.plain_title) return step.spec.plain_title;
  return `${isApplicationStep(step) ? "App · " : ""}${step.spec.title}`;
}

/** A range from 0 to beyond the linear map, such as flush_tlb_all's. */
function isForAllAddresses({ args: [address, size] }: Step): boolean {
  return address?.value === 0n && size?.type === "size" && size.value > 1n << 46n;
}

export function captionOf(kernel: Kernel, step: Step, plain: boolean): string {
  const special = kernel.geometry.isBaseline && BASELINE_CAPTIONS[step.probe];
  const general = (plain && step.spec.plain) || special || step.spec.caption;
  const template = isForAllAddresses(step)
    ? general.replace("the {size} at {address}", "all addresses")
    : general;
  return template.replace(/\{(\w+)\}/g, (placeholder, name) => {
    const arg = step.args.find((each) => each.name === name);
    if (!arg) return name === "core" ? String(step.core) : placeholder;
    if (plain && arg.type === "prot") return `“${format.plainProt(Number(arg.value))}”`;
    return formatValue(kernel, arg.type, arg.value);
  });
}
