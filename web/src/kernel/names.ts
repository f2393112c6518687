// The names that label mappings, chunks and handles, as they stood at a position.

import { group } from "d3-array";
import { specOf } from "../api/application";
import type { Call } from "../api/types";
import { formatSize } from "../text/format";
import { contains, type Range } from "./kernel";
import { PAGE } from "./paging";

interface Mapping extends Range {
  name: string | null;
  begin: number;
}

/** Only so many of the latest names also label the inside of their mapping. */
const INSIDE_LIMIT = 256;
const HANDLE_TYPES = ["node", "lock_handle"];

/** The bytes that a call asks for. */
function sizeAskedBy(call: Call): bigint {
  const params = specOf(call)?.params ?? [];
  const order = call.args[params.findIndex((param) => param.name === "order")];
  if (order !== undefined) return PAGE << (BigInt(order) & 63n);
  const size = call.args[params.findLastIndex((p) => p.type === "size" && !("default" in p))];
  const count = call.function === "calloc" ? call.args[0] : 1;
  return BigInt(size ?? 1) * BigInt(count ?? 1);
}

function mappingOf(call: Call): Mapping | null {
  if (specOf(call)?.returns !== "address") return null;
  if (!call.value || call.error || call.begin === null) return null;
  const start = BigInt(call.value);
  return { name: call.name, begin: call.begin, start, end: start + sizeAskedBy(call) };
}

export function labelAt(name: string, offset: bigint): string {
  return offset ? `${name}+${offset % 1024n ? offset : formatSize(offset, true)}` : name;
}

export class Names {
  private readonly byStart: Map<bigint, Mapping[]>;
  private readonly named: Mapping[];
  private readonly byHandle: Map<bigint, Call[]>;
  private readonly latest: Map<string | null, Call>;

  /** `bound` are the machine's latest names. They fill in for calls that are not at hand. */
  constructor(calls: readonly Call[], bound: Record<string, string>) {
    const fromCalls = calls.map(mappingOf).filter((mapping) => mapping !== null);
    const results = calls.filter((call) => call.value !== null && !call.error);
    this.latest = new Map(results.map((call) => [call.name, call]));
    const others = Object.entries(bound)
      .filter(([name, value]) => !this.latest.has(name) && BigInt(value) > 0n)
      .map(([name, value]) => ({ name, begin: -1, start: BigInt(value), end: BigInt(value) + 1n }));
    this.byStart = group([...others, ...fromCalls], (mapping) => mapping.start);
    this.named = fromCalls.filter((mapping) => mapping.name !== null).slice(-INSIDE_LIMIT);
    this.byHandle = group(
      results.filter((call) => call.name && HANDLE_TYPES.includes(specOf(call)?.returns ?? "")),
      (call) => BigInt(call.value ?? 0),
    );
  }

  /** Such as "a" or "a+8K". A newer mapping without a name hides an older one with a name. */
  label(address: bigint, position: number): string | null {
    const exact = this.byStart.get(address)?.findLast(({ begin }) => begin < position);
    const around = this.named.findLast((each) => each.begin < position && contains(each, address));
    if (!around || (exact && exact.begin >= around.begin)) return exact?.name ?? null;
    return around.name && labelAt(around.name, address - around.start);
  }

  /** The name of a lock's or a VMA's handle. Nodes are reused, so a VMA's must lie in `range`. */
  handle(handle: bigint, position: number, range?: Range): string | null {
    const call = this.byHandle.get(handle)?.findLast(({ begin }) => (begin ?? 0) < position);
    return call && (!range || contains(range, BigInt(call.args[0] ?? 0))) ? call.name : null;
  }

  /** The call whose result a name was bound to, if it is at hand. */
  callOf(name: string, value: string): Call | undefined {
    const call = this.latest.get(name);
    return call?.value === value ? call : undefined;
  }

  typeOf(name: string, value: string): string | undefined {
    return specOf(this.callOf(name, value))?.returns;
  }
}
