// What a moment is about. Only its arguments and its changes count, never a probe's
// name, so the picture follows a new probe without a change here.

import { specOf } from "../api/application";
import type { Call } from "../api/types";
import type { Moment } from "../trace/moment";
import { ENTITIES, type Field, setBits, splitField } from "../wire/schema";
import { argument, argumentNamed, type Step } from "../wire/steps";
import type { Change } from "../wire/table";
import { frameAddress, ROW_FRAMES } from "./frames";
import { contains, type Kernel, type Range } from "./kernel";
import { HEAP_LOCK, lockOfHandle } from "./locks";
import { isKernelAddress, locate, PAGE, pageOf } from "./paging";
import { bucketOf, superblockRange } from "./superblocks";
import { heapRegion } from "./systems/blocks";
import { bucketOfTree, readNode, vmaTree } from "./trees";

export const HEAP_CALLS = ["malloc", "calloc", "realloc", "free"];

/** Where the call has got to. */
export interface Focus {
  core: number;
  address: bigint | null;
  range: Range | null;
  bucket: number | null;
  frame: bigint | null;
  /** The call works on the heap's pools, and on that with chunks of this size if it is not 0. */
  chunkSize: number | null;
}

/** The keys that the moment names or changes, by their type in docs/wire.md. */
export class Marks {
  /** The nodes that a search has compared, in order. */
  readonly searched = new Set<bigint>();
  private readonly keys = new Map<string, Set<bigint>>();

  of(type: string): ReadonlySet<bigint> {
    return this.keys.get(type) ?? new Set();
  }

  has(type: string, key: bigint | number): boolean {
    return this.keys.get(type)?.has(BigInt(key)) ?? false;
  }

  add(type: string, key: bigint): void {
    this.keys.set(type, (this.keys.get(type) ?? new Set<bigint>()).add(key));
  }
}

/** A step that names a node and changes nothing has only looked at it. */
function isComparison(step: Step): boolean {
  return step.spec.level !== "phase" && !step.changes.length && Boolean(argument(step, "node"));
}

export function flippedFrames({ key, before, after }: Change): bigint[] {
  return setBits(before ^ after).map((bit) => frameAddress(Number(key) * ROW_FRAMES + bit));
}

/** Entities with plain numbers as keys are told apart by their names. */
export function typeOfKey(field: Field): string {
  const [entity] = splitField(field);
  const type = ENTITIES[entity]?.key;
  return type === undefined || type === "number" ? entity : type;
}

export function marksOf({ span, past, changes }: Moment): Marks {
  const marks = new Marks();
  for (const step of span.filter((each) => !isComparison(each) || each === span[0])) {
    for (const { type, value } of step.args) marks.add(type, value);
  }
  for (const change of changes) {
    // A new parent only mirrors a link in another node, and a free run only some frames' bits.
    if (change.field === "node.parent" || change.field === "free_block.size") continue;
    const type = typeOfKey(change.field);
    for (let i = 0; i < change.run; i++) marks.add(type, change.key + BigInt(i));
    if (change.field === "frame_row.bits" || change.field === "lent_row.bits") {
      for (const frame of flippedFrames(change)) marks.add("frame", frame);
    }
  }
  // The search stays lit while the moment continues it, or acts on what it found.
  let from = past.length - span.length;
  while (past[from - 1] && isComparison(past[from - 1] as Step)) from--;
  for (const step of past.slice(Math.max(from, 0)).filter(isComparison)) {
    marks.searched.add(argument(step, "node") ?? 0n);
  }
  return marks;
}

function firstArgument(call: Call, type: string): bigint {
  const index = specOf(call)?.params.findIndex((param) => param.type === type);
  return BigInt(call.args[index ?? -1] ?? 0);
}

/** The addresses that a call was asked about. */
export function rangeOfCall(call: Call): Range | null {
  const start = firstArgument(call, "address");
  return start ? { start, end: start + (firstArgument(call, "size") || 1n) } : null;
}

/** The addresses of the VMA whose handle a call was given. */
function vmaOfCall(kernel: Kernel, call: Call): Range | null {
  const { start, end } = readNode(kernel, firstArgument(call, "node"));
  return end > start ? { start, end } : null;
}

/** The frames that a step works on: one that it takes, frees or names, or all under a counter. */
function framesOf({ geometry }: Kernel, step: Step): Range | null {
  const flipped = step.changes.find((change) => change.field === "frame_row.bits");
  const frame = flipped ? flippedFrames(flipped)[0] : argument(step, "frame");
  if (frame !== undefined) return { start: pageOf(frame), end: pageOf(frame) + PAGE };
  const units = {
    frame_row: ROW_FRAMES,
    frame_child: geometry.childFrames,
    frame_tree: geometry.treeFrames,
  };
  for (const [type, frames] of Object.entries(units)) {
    const key = argument(step, type);
    const size = frameAddress(frames);
    if (key !== undefined) return { start: key * size, end: (key + 1n) * size };
  }
  return null;
}

function addressChanged(kernel: Kernel, { field, key }: Change): bigint | undefined {
  const [entity] = splitField(field);
  if (entity === "node") return readNode(kernel, key).start || undefined;
  if (entity === "pte") return locate(kernel, key)?.address;
  return entity === "superblock" ? superblockRange(kernel, Number(key)).start : undefined;
}

/** What gdb wrote belongs to no call, so only the changes can tell where to look. */
export function focusOnChanges(kernel: Kernel, changes: readonly Change[]): Partial<Focus> {
  for (const change of changes) {
    const address = addressChanged(kernel, change);
    if (address !== undefined) return { address, bucket: bucketOf(kernel, address), range: null };
  }
  return {};
}

/** `earlier` stands in until the call names an address of its own. */
export function focusOf(kernel: Kernel, moment: Moment, earlier: bigint | null): Focus {
  const { call } = moment;
  const range = call && (rangeOfCall(call) ?? vmaOfCall(kernel, call));
  const focus: Focus = {
    core: call?.core ?? 0,
    address: range?.start ?? null,
    range,
    bucket: null,
    frame: null,
    chunkSize: null,
  };
  function noteLockOrTree(key: number): void {
    if (bucketOfTree(key) <= kernel.geometry.outsideBucket) focus.bucket = bucketOfTree(key);
    if (key === HEAP_LOCK) focus.chunkSize ??= 0;
  }
  const lock = call && lockOfHandle(firstArgument(call, "lock_handle"));
  if (lock !== null) noteLockOrTree(lock);
  // A call that leaves the address to the kernel is about the range of the size it asked for.
  const asked = call && !range ? pageOf(firstArgument(call, "size") + PAGE - 1n) : 0n;
  const isBookkeeping = (size?: bigint) => Boolean(asked && size && size !== asked);
  for (const step of moment.past) {
    const [named, size] = [argument(step, "address"), argument(step, "size")];
    const chunk = argumentNamed(step, "chunk");
    if (chunk !== undefined) focus.chunkSize = Number(chunk);
    const tree = argument(step, "tree") ?? argument(step, "lock");
    // An allocator names blocks of any size, and none is the call's range until it is handed out.
    if (named !== undefined && contains(heapRegion(kernel), named)) {
      focus.address = named;
      continue;
    }
    // Beside a tree, an address is only the key that is searched for.
    // A range from 0 on stands for all addresses, so it is no place to look at.
    if (
      named !== undefined &&
      (named || !size) &&
      tree === undefined &&
      (chunk || !isBookkeeping(size))
    ) {
      focus.address = named;
      focus.bucket = null;
      const length = size ?? chunk;
      if (length) focus.range = { start: named, end: named + length };
    }
    const bucket = argument(step, "bucket");
    if (tree !== undefined) noteLockOrTree(Number(tree));
    else if (bucket !== undefined) noteLockOrTree(vmaTree(Number(bucket)));
    // A counter above the frame in hand is no reason to look away from that frame.
    const frames = framesOf(kernel, step);
    if (frames && !contains(frames, focus.frame ?? -1n)) focus.frame = frames.start;
  }
  if (focus.address === null) {
    // The frames that a call hands out are known by their address in the linear map.
    const isFrames = call && specOf(call)?.returns === "address" && !asked;
    // Whether malloc needs a bucket is not known yet, and the picture should not jump for nothing.
    if (asked && !HEAP_CALLS.includes(call?.function ?? "")) focus.bucket ??= focus.core;
    focus.address =
      isFrames && focus.frame !== null ? kernel.geometry.linearBase + focus.frame : earlier;
  }
  if (focus.address !== null && !isKernelAddress(kernel, focus.address)) {
    focus.bucket ??= bucketOf(kernel, focus.address);
  }
  return focus;
}
