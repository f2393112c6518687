// What every allocator's view says of a block.

import { contains, type Range } from "../../../kernel/kernel";
import { type Block, heldIn, sizeOf } from "../../../kernel/systems/blocks";
import type { Scene } from "../../../store/scene";
import { formatBytes } from "../../../text/format";
import { BLOCK_WORDS, heapOffset } from "../../../text/systems";
import { classes } from "../../../widgets/controls";

type Extent = Range & Pick<Block, "header">;

/** The address that malloc returned for it, which may lie after a record. */
export function pointerOf({ kernel }: Scene, block: Block): bigint {
  return (block.kind === "used" && heldIn(kernel, block)?.start) || block.start;
}

export function nameOfBlock(scene: Scene, block: Block): string {
  return (block.kind === "used" && scene.label(pointerOf(scene, block))) || BLOCK_WORDS[block.kind];
}

export function describeBlock(scene: Scene, block: Block): string {
  const header = block.header ? `, after a header of ${block.header}` : "";
  const [name, word] = [nameOfBlock(scene, block), BLOCK_WORDS[block.kind]];
  const state = name === word ? word : `${word} as ${name}`;
  return `${formatBytes(sizeOf(block))} at ${heapOffset(scene.kernel, block.start)}${header}: ${state}`;
}

/** Those that steps name. A record that has changed is often only a neighbour's link. */
export function isTouched({ moment }: Scene, { start, end }: Range): boolean {
  return moment.span.some(({ args }) =>
    args.some(({ type, value }) => type === "address" && start <= value && value < end),
  );
}

export function stateClasses(scene: Scene, { start, end, header = 0n }: Extent): string {
  const isSelected = contains({ start: start - header, end }, scene.place.address);
  return classes(isSelected && "selected", isTouched(scene, { start, end }) && "changed");
}
