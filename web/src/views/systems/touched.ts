// What a moment has touched, in the terms of the systems.

import type { Range } from "../../kernel/kernel";
import { PAGE } from "../../kernel/paging";
import { pageIn } from "../../kernel/systems/vmcache";
import type { Scene } from "../../store/scene";
import type { Field } from "../../wire/schema";
import type { Step } from "../../wire/steps";

/** The plain numbers that steps give under one of these names. */
export function numbersNamed(steps: readonly Step[], ...names: string[]): number[] {
  return steps
    .flatMap((step) => step.args)
    .filter(({ name, type }) => type === "number" && names.includes(name))
    .map(({ value }) => Number(value));
}

/** The pages of a range whose addresses the moment names. */
export function pagesNamed({ marks }: Scene, range: Range): Set<number> {
  const pages = [...marks.of("address")].map((address) => pageIn(range, address));
  return new Set(pages.filter((page) => page !== null));
}

export function hasChanged({ moment }: Scene, field: Field): boolean {
  return moment.lead?.probe !== "free_run" && moment.changes.some((each) => each.field === field);
}

export const frameText = (frame: bigint): string => `0x${(frame & -PAGE).toString(16)}`;
