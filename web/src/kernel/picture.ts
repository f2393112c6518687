// What it takes to draw a kernel, with or without a recording behind it.

import type { Field } from "../wire/schema";
import { type Focus, Marks, typeOfKey } from "./focus";
import type { Kernel } from "./kernel";
import { Names } from "./names";
import { type Place, placeOf, type Selection } from "./place";
import { allBuckets } from "./superblocks";
import { type Node, readNode, shapeOf, vmaTree } from "./trees";

export interface Picture {
  kernel: Kernel;
  marks: Marks;
  place: Place;
  /** Nothing is selected, so the place is that of the step. */
  follows: boolean;
  /** The user's name for an address, such as "a+4K". */
  label(address: bigint): string | null;
  /** What to call a VMA or a taken range. */
  nodeName(node: Node): string | null;
}

/** A field and a key whose value differs from that of another state. */
export type Difference = readonly [field: string, key: string, ...values: unknown[]];

function marksFrom(differences: readonly Difference[]): Marks {
  const marks = new Marks();
  for (const [field, key] of differences) {
    if (field !== "node.parent") marks.add(typeOfKey(field as Field), BigInt(key));
  }
  return marks;
}

/** With no call to follow, the picture rests on the root of the largest tree. */
export function restingFocus(kernel: Kernel): Focus {
  const { bucket, root } = allBuckets(kernel)
    .map((each) => ({ bucket: each, ...shapeOf(kernel, vmaTree(each)) }))
    .reduce((most, each) => (each.count > most.count ? each : most));
  const address = root && readNode(kernel, root.key).start;
  return { core: 0, address, bucket, range: null, frame: null, chunkSize: null };
}

/** The picture of a state by itself. */
export function stillPicture(
  kernel: Kernel,
  bound: Record<string, string>,
  differences: readonly Difference[],
  selection: Selection | null,
): Picture {
  const marks = marksFrom(differences);
  const names = new Names([], bound);
  return {
    kernel,
    marks,
    place: placeOf(kernel, restingFocus(kernel), marks, selection),
    follows: selection === null,
    label: (address) => names.label(address, 0),
    nodeName: ({ kind, key, start }) => {
      const handle = kind === "loose" ? names.label(key, 0) : null;
      return kind === "free" ? null : (handle ?? names.label(start, 0));
    },
  };
}
