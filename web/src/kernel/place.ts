// The one place that all layers show: what the user picked, or else what the step is about.

import type { Change } from "../wire/table";
import { type Focus, flippedFrames, type Marks } from "./focus";
import { firstFreeFrame, frameAddress, frameTrees, mapperOf } from "./frames";
import type { Kernel } from "./kernel";
import { pageOf, type Walk, walk } from "./paging";
import { bucketOf, superblockOf } from "./superblocks";
import { bucketOfTree, freeTree, type Node, nodeAt, vmaAt, vmaTree } from "./trees";

export const SELECTION_KINDS = ["address", "frame", "bucket"] as const;

export interface Selection {
  kind: (typeof SELECTION_KINDS)[number];
  value: bigint;
}

export interface Place {
  address: bigint;
  bucket: number;
  vma: Node | null;
  walk: Walk;
  /** The frame whose neighbourhood is shown, and whether it is itself of interest. */
  frame: bigint;
  frameChosen: boolean;
}

function addressOf(kernel: Kernel, { kind, value }: Selection): bigint | null {
  if (kind === "address") return value;
  if (kind === "frame") return mapperOf(kernel, value)?.address ?? null;
  const { table } = kernel;
  const bucket = Number(value);
  const root = table.get("tree.root", vmaTree(bucket)) || table.get("tree.root", freeTree(bucket));
  return root ? table.get("node.start", root) : null;
}

export function placeOf(
  kernel: Kernel,
  focus: Focus,
  marks: Marks,
  selection: Selection | null,
): Place {
  const picked = selection && addressOf(kernel, selection);
  const address = picked ?? focus.address ?? kernel.geometry.superblockBase;
  const path = walk(kernel, address);
  const inRam = (frame: bigint | null) =>
    frame !== null && frame < frameAddress(kernel.geometry.frameCount) ? pageOf(frame) : null;
  const behind = inRam(path.physical);
  const allocating = ["frame", "frame_tree", "frame_child"].some((type) => marks.of(type).size);

  let bucket = picked === null ? focus.bucket : bucketOf(kernel, picked);
  if (selection?.kind === "bucket") bucket = Number(selection.value);
  let frame = allocating ? (focus.frame ?? behind) : (behind ?? focus.frame);
  if (selection) frame = selection.kind === "frame" ? inRam(selection.value) : behind;
  return {
    address,
    bucket: bucket ?? focus.bucket ?? 0,
    vma: vmaAt(kernel, address),
    walk: path,
    frame: frame ?? focus.frame ?? nextFrameFor(kernel, focus.core),
    frameChosen: frame !== null,
  };
}

/** With no frame in hand, the view rests where the core's reservation has room. */
function nextFrameFor(kernel: Kernel, core: number): bigint {
  const tree = frameTrees(kernel).findIndex(({ reservation }) => reservation?.core === core);
  return frameAddress(firstFreeFrame(kernel, Math.max(tree, 0) * kernel.geometry.treeFrames));
}

/** Recognises the changes that concern what is selected. */
export function concerns(
  kernel: Kernel,
  place: Place,
  selection: Selection | null,
): (change: Change) => boolean {
  if (selection?.kind === "bucket") {
    return ({ field, key }) =>
      (field.startsWith("tree.") || field.startsWith("lock.")) &&
      bucketOfTree(Number(key)) === place.bucket;
  }
  if (selection?.kind === "frame") {
    return (change) =>
      (change.field === "word.value" && pageOf(change.key) === selection.value) ||
      (change.field === "frame_row.bits" && flippedFrames(change).includes(selection.value));
  }
  const node = place.vma ?? nodeAt(kernel, freeTree(place.bucket), place.address);
  const superblock = BigInt(superblockOf(kernel, place.address) ?? -1);
  const frame = place.walk.physical === null ? null : pageOf(place.walk.physical);
  return ({ field, key, run }) => {
    if (key === node?.key)
      return ["node.kind", "node.start", "node.size", "node.prot"].includes(field);
    if (field === "word.value") return pageOf(key) === frame;
    if (field === "superblock.owner") return key <= superblock && superblock < key + BigInt(run);
    return field === "pte.value" && key === place.walk.entries.at(-1)?.key;
  };
}
