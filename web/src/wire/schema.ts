// The generated definitions, widened to types that code can look things up in.

import * as generated from "./generated";

export type Field = keyof typeof generated.FIELDS;
export type Entity = keyof typeof generated.ENTITIES;

export interface FieldSpec {
  default: number;
  type: string;
  parts?: Readonly<Record<string, readonly [number, number]>>;
  names?: readonly string[];
}

export interface ProbeSpec {
  level: "phase" | "step" | "atomic";
  args: readonly { name: string; type: string }[];
  title: string;
  caption: string;
  plain_title?: string;
  plain?: string;
}

export interface ParamSpec {
  name: string;
  type: string;
  example?: string;
  choices?: string;
  default?: number;
}

export interface CallSpec {
  group: string;
  about: string;
  /** The lock that the caller needs, in words. */
  holds?: string;
  returns: string;
  params: readonly ParamSpec[];
}

export const ENTITIES: Record<Entity, { key: string; about: string }> = generated.ENTITIES;
export const FIELDS: Record<Field, FieldSpec> = generated.FIELDS;
export const PROBES: Record<string, ProbeSpec> = generated.PROBES;
export const CALLS: Record<string, CallSpec> = generated.CALLS;
export const ERRORS: Record<string, { code: number; about: string }> = generated.ERRORS;
export const CONSTANTS: Record<string, string> = generated.CONSTANTS;

export function splitField(field: Field): [Entity, string] {
  return field.split(".") as [Entity, string];
}

/** The named bits of a packed word. */
export function part(field: Field, name: string, word: bigint): number {
  const [lowest, width] = FIELDS[field].parts?.[name] ?? [0, 0];
  return Number(BigInt.asUintN(width, word >> BigInt(lowest)));
}

/** The name of a small value, such as "red" for a node's colour. */
export function nameOf(field: Field, value: bigint): string {
  return FIELDS[field].names?.[Number(value)] ?? String(value);
}

/** The positions of the set bits, lowest first. */
export function setBits(word: bigint): number[] {
  const positions: number[] = [];
  for (let bit = 0, rest = word; rest > 0n; bit++, rest >>= 1n) {
    if (rest & 1n) positions.push(bit);
  }
  return positions;
}
