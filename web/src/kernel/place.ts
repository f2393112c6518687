// The one place that all layers show: what the user picked, or else what the step is about.

import { freeList } from "./baseline";
import type { Focus, Marks } from "./focus";
import { firstFreeFrame, frameAddress, frameTrees, mapperOf } from "./frames";
import { type HeapPage, heapPageAt } from "./heap";
import { contains, type Kernel } from "./kernel";
import { isKernelAddress, pageOf, type Walk, walk } from "./paging";
import { bucketOf } from "./superblocks";
import { heapRegion } from "./systems/blocks";
import { freeTree, type Node, vmaAt, vmaTree } from "./trees";

export const SELECTION_KINDS = ["address", "frame", "bucket"] as const;

export interface Selection {
  kind: (typeof SELECTION_KINDS)[number];
  value: bigint;
}

export interface Place {
  address: bigint;
  bucket: number;
  vma: Node | null;
  heapPage: HeapPage | undefined;
  walk: Walk;
  /** The frame whose neighbourhood is shown, and whether it is itself of interest. */
  frame: bigint;
  frameChosen: boolean;
}

function addressOf(kernel: Kernel, { kind, value }: Selection): bigint | null {
  if (kind === "address") return value;
  if (kind === "frame") {
    const linear = kernel.geometry.linearBase + value;
    if (contains(heapRegion(kernel), linear)) return linear;
    return mapperOf(kernel, value)?.address ?? heapPageAt(kernel, linear)?.start ?? null;
  }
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
  const { isBaseline, outsideBucket } = kernel.geometry;
  const picked = selection && addressOf(kernel, selection);
  const address = picked ?? focus.address ?? kernel.geometry.superblockBase;
  const path = walk(kernel, address);
  const inRam = (frame: bigint | null) =>
    frame !== null && frame < frameAddress(kernel.geometry.frameCount) ? pageOf(frame) : null;
  const behind = inRam(path.physical);
  const allocating = ["frame", "frame_tree", "frame_child"].some((type) => marks.of(type).size);

  let bucket =
    picked === null || isKernelAddress(kernel, picked) ? focus.bucket : bucketOf(kernel, picked);
  if (selection?.kind === "bucket") bucket = Number(selection.value);
  let frame = allocating ? (focus.frame ?? behind) : (behind ?? focus.frame);
  if (selection) frame = selection.kind === "frame" ? inRam(selection.value) : behind;
  return {
    address,
    bucket: isBaseline ? outsideBucket : (bucket ?? focus.bucket ?? focus.core),
    vma: vmaAt(kernel, address),
    heapPage: heapPageAt(kernel, address),
    walk: path,
    frame: frame ?? focus.frame ?? nextFrameFor(kernel, focus.core),
    frameChosen: frame !== null,
  };
}

/** With no frame in hand, the view rests at the top of the free list, or in the core's tree. */
function nextFrameFor(kernel: Kernel, core: number): bigint {
  const last = freeList(kernel).blocks.at(-1);
  if (last) return frameAddress(Math.min(last.first + last.count, kernel.geometry.frameCount - 1));
  const tree = frameTrees(kernel).findIndex(({ reservation }) => reservation?.core === core);
  return frameAddress(firstFreeFrame(kernel, Math.max(tree, 0) * kernel.geometry.treeFrames));
}
