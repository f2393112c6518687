// The names that label mappings, as they stood at a position.

import type { Call } from "../api/types";
import { formatSize } from "../text/format";
import { CALLS } from "../wire/schema";
import { contains, type Range } from "./kernel";

interface Mapping extends Range {
  name: string | null;
  begin: number;
}

/** Only so many of the latest names also label the inside of their mapping. */
const INSIDE_LIMIT = 256;

function mappingOf(call: Call): Mapping | null {
  const spec = CALLS[call.function];
  if (spec?.returns !== "address" || !call.value || call.error || call.begin === null) return null;
  const size = call.args[spec.params.findLastIndex((p) => p.type === "size" && !("default" in p))];
  const start = BigInt(call.value);
  return { name: call.name, begin: call.begin, start, end: start + BigInt(size ?? 1) };
}

export function labelAt(name: string, offset: bigint): string {
  return offset ? `${name}+${offset % 1024n ? offset : formatSize(offset, true)}` : name;
}

export class Names {
  private readonly byStart = new Map<bigint, Mapping[]>();
  private readonly named: Mapping[];

  /** `bound` are the machine's latest names. They fill in for calls that are not at hand. */
  constructor(calls: readonly Call[], bound: Record<string, string>) {
    const fromCalls = calls.map(mappingOf).filter((mapping) => mapping !== null);
    const known = new Set(calls.map((call) => call.name));
    const others = Object.entries(bound)
      .filter(([name, value]) => !known.has(name) && BigInt(value) > 0n)
      .map(([name, value]) => ({ name, begin: -1, start: BigInt(value), end: BigInt(value) + 1n }));
    for (const mapping of [...others, ...fromCalls]) {
      const alike = this.byStart.get(mapping.start);
      if (alike) alike.push(mapping);
      else this.byStart.set(mapping.start, [mapping]);
    }
    this.named = fromCalls.filter((mapping) => mapping.name !== null).slice(-INSIDE_LIMIT);
  }

  /** Such as "a" or "a+8K". A newer mapping without a name hides an older one with a name. */
  label(address: bigint, position: number): string | null {
    const exact = this.byStart.get(address)?.findLast(({ begin }) => begin < position);
    const around = this.named.findLast((each) => each.begin < position && contains(each, address));
    if (!around || (exact && exact.begin >= around.begin)) return exact?.name ?? null;
    return around.name && labelAt(around.name, address - around.start);
  }
}
