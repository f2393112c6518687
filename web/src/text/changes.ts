// A moment's changes as rows that read "subject, field: old → new".

import { group, sum } from "d3-array";
import { SHARED_POOL } from "../kernel/baseline";
import { flippedFrames } from "../kernel/focus";
import { readReservation } from "../kernel/frames";
import { chunkAddress, chunksIn } from "../kernel/heap";
import { contains } from "../kernel/kernel";
import { writerOf } from "../kernel/locks";
import { EntryIndex, frameOf, hasFlag, LEVEL_NAMES, locate, pageOf } from "../kernel/paging";
import type { Selection } from "../kernel/place";
import { heapRegion } from "../kernel/systems/blocks";
import { type Node, nodeFrom } from "../kernel/trees";
import type { Scene } from "../store/scene";
import { ENTITIES, FIELDS, type Field, nameOf, part, splitField } from "../wire/schema";
import type { Change } from "../wire/table";
import * as format from "./format";
import {
  IMPLIED_BY_SYSTEMS,
  SYSTEM_ENTITIES,
  SYSTEM_FIELD_WORDS,
  systemRows,
  systemSubject,
} from "./systemChanges";
import { heapOffset } from "./systems";
import { absence, entryFlags, formatValue } from "./values";

export interface ChangeRow {
  subject: string;
  field?: string;
  before: string;
  after: string;
  selects?: Selection;
}

/** The most telling entities come first. Those not listed follow. */
const ORDER = [
  "superblock",
  "node",
  "heap_page",
  ...SYSTEM_ENTITIES,
  "pte",
  "shared_frame",
  "word",
  "frame_row",
  "lent_row",
  "shootdown",
  "tlb",
  "lock",
];
const LINKS: Field[] = ["node.left", "node.right", "node.colour", "tree.root", "tree.count"];
const IMPLIED: Field[] = [
  "node.parent",
  "core.state",
  "core.wait_key",
  "shootdown.start",
  "shootdown.size",
  "heap_page.chunk_size",
  ...IMPLIED_BY_SYSTEMS,
];
/** If more entries of one table change, they share a row. */
const FEW_ENTRIES = 8;
const NODE_NOUNS: Record<string, string> = { free: "Free range", taken: "Taken range" };
const FIELD_WORDS: Partial<Record<Field, string>> = {
  "lock.by_hand": "held by hand",
  "lock.reader_cores": "readers",
  "core.stale_access": "stale access",
  "node.largest": "largest gap below",
  "page_pool.count": "frames",
  "slab.nodes": "records",
  ...SYSTEM_FIELD_WORDS,
};

/** Reads the changed things, also those that the moment has removed. */
class Reader {
  private readonly old = new Map<string, bigint>();
  private readonly formerEntries = new EntryIndex();

  constructor(readonly scene: Scene) {
    for (const { field, key, before } of scene.moment.changes) {
      if (/^(node|heap_page)\./.test(field)) this.old.set(`${field} ${key}`, before);
      if (field === "pte.value") this.formerEntries.update(key, 0n, before);
    }
  }

  isNewOrGone(node: bigint): boolean {
    const before = this.old.get(`node.kind ${node}`);
    return (
      before === 0n || (before !== undefined && !this.scene.kernel.table.get("node.kind", node))
    );
  }

  heapPage(key: bigint) {
    const read = (field: Field) =>
      this.scene.kernel.table.get(field, key) || (this.old.get(`${field} ${key}`) ?? 0n);
    return { key, start: read("heap_page.start"), chunkSize: Number(read("heap_page.chunk_size")) };
  }

  node(key: bigint): Node {
    const { table } = this.scene.kernel;
    const gone = table.get("node.kind", key) === 0n;
    const read = (field: Field) =>
      (gone ? this.old.get(`${field} ${key}`) : undefined) ?? table.get(field, key);
    return nodeFrom(key, read);
  }

  nodeName(key: bigint): string {
    if (!key) return "none";
    const node = this.node(key);
    return this.scene.nodeName(node) ?? format.shortAddress(node.start);
  }

  entry(key: bigint) {
    return locate(this.scene.kernel, key, this.formerEntries);
  }

  page(address: bigint): string {
    return this.scene.label(address) ?? format.shortAddress(address);
  }
}

function pair(change: Change, show: (value: bigint) => string) {
  return { before: show(change.before), after: show(change.after) };
}

/** Two sizes that round alike are told apart by their difference. */
function sizes(change: Change) {
  const { before, after } = pair(change, format.formatSize);
  const difference = change.after - change.before;
  const signed =
    difference < 0n ? `−${format.formatSize(-difference)}` : `+${format.formatSize(difference)}`;
  return { before, after: after.includes(".") ? `${after} (${signed})` : after };
}

function nodeRows(reader: Reader, change: Change, plain: boolean): ChangeRow[] {
  const node = reader.node(change.key);
  const name = splitField(change.field)[1];
  const kinds =
    name === "kind"
      ? [change.before, change.after].map((kind) => nameOf("node.kind", kind))
      : [node.kind];
  if (plain && (!kinds.includes("vma") || LINKS.includes(change.field) || name === "flags"))
    return [];
  if (name !== "kind" && reader.isNewOrGone(change.key)) return [];
  const noun = NODE_NOUNS[node.kind] ?? (plain ? "Mapping" : "VMA");
  const selects = { kind: "address", value: node.start } as const;
  const row = { subject: `${noun} ${reader.nodeName(change.key)}`, selects };
  const showProt = (prot: bigint | number) =>
    (plain ? format.plainProt : format.formatProt)(Number(prot));
  if (name === "kind") {
    const size = format.formatSize(node.end - node.start);
    const words: Record<string, string> = {
      spare: "none",
      vma: `${size}, ${showProt(node.prot)}`,
      loose: plain ? "none" : `${size}, in no tree`,
    };
    return [{ ...row, ...pair(change, (kind) => words[nameOf("node.kind", kind)] ?? size) }];
  }
  if (name === "size") return [{ ...row, field: name, ...sizes(change) }];
  if (name === "start") return [{ ...row, field: name, ...pair(change, format.shortAddress) }];
  if (name === "prot") return [{ ...row, field: "permissions", ...pair(change, showProt) }];
  return genericRows(reader, change).map((each) => ({ ...each, ...row }));
}

function entryRows(reader: Reader, change: Change, plain: boolean): ChangeRow[] {
  const where = reader.entry(change.key);
  const isHuge = (value: bigint) => where?.level === 2 && hasFlag(value, "huge");
  const mapsPages = where?.level === 1 || isHuge(change.before) || isHuge(change.after);
  if (plain && (!mapsPages || change.field !== "pte.value")) return [];
  const selects = where ? ({ kind: "address", value: where.address } as const) : undefined;
  if (plain && where) {
    const show = (value: bigint) => {
      if (!value) return "empty";
      if (absence(value)) return "switched off";
      if (where.level > 1 && !isHuge(value)) return "512 entries";
      const frame = `${isHuge(value) ? "2 MiB at" : "frame"} ${format.hex(frameOf(value) ?? 0n)}`;
      return part("pte.value", "writable", value) ? frame : `${frame}, read only`;
    };
    return [{ subject: `Entry for ${reader.page(where.address)}`, selects, ...pair(change, show) }];
  }
  const index = (change.key - pageOf(change.key)) / 8n;
  const subject = `${LEVEL_NAMES[where?.level ?? 0] || "Table"} entry ${index}`;
  return genericRows(reader, change).map((row) => ({ ...row, subject, selects }));
}

function crowdRow(reader: Reader, changes: Change[], plain: boolean): ChangeRow {
  const where = reader.entry(changes[0]?.key ?? 0n);
  const stateOf = (value: bigint) => {
    if (!value) return "empty";
    if (plain)
      return absence(value)
        ? "switched off"
        : hasFlag(value, "writable")
          ? "read + write"
          : "read only";
    return absence(value) ?? entryFlags(value).join(" ");
  };
  const states = (side: "before" | "after") =>
    [...new Set(changes.map((each) => stateOf(each[side])))].join(", ");
  const level = plain ? "" : (LEVEL_NAMES[where?.level ?? 0] ?? "");
  return {
    subject: `${changes.length} ${level} entries`,
    field: where ? `from ${reader.page(where.address)}` : undefined,
    before: states("before"),
    after: states("after"),
    selects: where ? { kind: "address", value: where.address } : undefined,
  };
}

function heapRows(reader: Reader, change: Change, plain: boolean): ChangeRow[] {
  const page = reader.heapPage(change.key);
  const size = format.formatSize(BigInt(page.chunkSize));
  if (change.field === "heap_page.start") {
    const subject = `Heap page ${format.shortAddress(page.start)}`;
    const cut = `${plain ? "pieces" : "chunks"} of ${size}`;
    return [{ subject, ...pair(change, (start) => (start ? cut : "none")) }];
  }
  const used = chunksIn(change.field, change.after);
  return chunksIn(change.field, change.before ^ change.after).map((index) => {
    const address = chunkAddress(page, index);
    const [before, after] = used.includes(index) ? ["free", "used"] : ["used", "free"];
    const subject = `${plain ? "Piece" : "Chunk"} ${reader.page(address)}`;
    return { subject, field: size, before, after, selects: { kind: "address", value: address } };
  });
}

/** `clear` and `set` say what a frame's bit means. */
function frameRows(change: Change, clear: string, set: string): ChangeRow[] {
  const frames = flippedFrames(change);
  const first = frames[0] ?? 0n;
  const taken = change.after > change.before;
  const more = frames.length > 1 ? ` and ${frames.length - 1} more` : "";
  return [
    {
      subject: `Frame ${format.formatAddress(first)}${more}`,
      before: taken ? clear : set,
      after: taken ? set : clear,
      selects: { kind: "frame", value: first },
    },
  ];
}

function subjectOf({ scene }: Reader, change: Change): string {
  const { field, key, run } = change;
  const ofSystem = systemSubject(scene, change);
  if (ofSystem) return ofSystem;
  const [entity] = splitField(field);
  const type = ENTITIES[entity].key;
  if (entity === "tlb") return `May cache ${scene.label(key) ?? format.shortAddress(key)}`;
  if (entity === "page_pool")
    return Number(key) === SHARED_POOL ? "Shared pool" : `Pool of core ${key}`;
  if (entity === "heap_pool") {
    return `Pool of ${format.formatSize(scene.kernel.table.get("heap_pool.chunk_size", key))}`;
  }
  const name = formatValue(scene.kernel, type, key);
  if (["tree", "lock", "reservation"].includes(type))
    return format.capitalise(name.replace(/^the /, ""));
  const nouns: Record<string, string> = {
    word: "Bytes at",
    free_block: "Free run at",
    frame_tree: "LLFree tree",
    frame_child: "Child",
    shootdown: "Shootdown by core",
    free_history: "Frees of core",
  };
  const last = run > 1 ? ` to ${formatValue(scene.kernel, type, key + BigInt(run - 1))}` : "";
  return `${nouns[entity] ?? format.capitalise(entity)} ${name}${last}`;
}

function genericRows(reader: Reader, change: Change): ChangeRow[] {
  const { field } = change;
  const spec = FIELDS[field];
  const subject = subjectOf(reader, change);
  const name = FIELD_WORDS[field] ?? splitField(field)[1].replaceAll("_", " ");
  if (spec.type === "packed") {
    return Object.keys(spec.parts ?? {})
      .map((each) => ({
        subject,
        field: each.replaceAll("_", " "),
        ...pair(change, (word) => format.formatCount(part(field, each, word))),
      }))
      .filter((row) => row.before !== row.after);
  }
  const show = (value: bigint) => {
    if (!value && (spec.type === "address" || spec.type === "size")) return "none";
    const { kernel } = reader.scene;
    if (spec.type === "address" && contains(heapRegion(kernel), value))
      return heapOffset(kernel, value);
    if (spec.type === "node") return reader.nodeName(value);
    return spec.names ? nameOf(field, value) : formatValue(kernel, spec.type, value);
  };
  return [
    {
      subject,
      field: name === "value" || name === "cores" ? undefined : name,
      ...pair(change, show),
    },
  ];
}

function rowsOf(reader: Reader, change: Change, plain: boolean): ChangeRow[] {
  const [entity] = splitField(change.field);
  if (entity === "node") return nodeRows(reader, change, plain);
  if (entity === "pte") return entryRows(reader, change, plain);
  if (entity === "word") return genericRows(reader, change);
  if (entity === "heap_page") return heapRows(reader, change, plain);
  if (plain) return [];
  const ofSystem = systemRows(reader.scene, change);
  if (ofSystem) return ofSystem;
  if (entity === "frame_row") return frameRows(change, "free", "used");
  if (entity === "lent_row") return frameRows(change, "kernel’s", "application’s");
  const subject = subjectOf(reader, change);
  if (change.field === "lock.state") {
    const show = (state: bigint) => (writerOf(state) === null ? "none" : `core ${writerOf(state)}`);
    const row = { subject, field: "writer", ...pair(change, show) };
    return row.before === row.after ? [] : [row];
  }
  if (entity === "reservation") {
    const show = (word: bigint) => {
      const held = readReservation(reader.scene.kernel, change.key, word);
      return held ? `tree ${held.tree}, ${format.formatCount(held.free)} free` : "none";
    };
    const row = { subject, ...pair(change, show) };
    if (row.before !== row.after) return [row];
  }
  return genericRows(reader, change);
}

function rank({ field }: Change): number {
  const index = LINKS.includes(field) ? -1 : ORDER.indexOf(splitField(field)[0]);
  return index < 0 ? ORDER.length : index;
}

/** `plain` keeps only what a first lecture knows: mappings, last-level entries and bytes. */
export function describeChanges(
  scene: Scene,
  plain: boolean,
  limit: number,
): { rows: ChangeRow[]; more: number; note: string | null } {
  const isBulk = scene.halt?.whole || scene.moment.span.some((step) => step.bulk);
  const note = isBulk ? "Too much changed to list. The picture shows the state after it." : null;
  const reader = new Reader(scene);
  const entries = scene.moment.changes.filter(({ field }) => field === "pte.value");
  const rewritten = new Set(entries.map(({ key }) => key));
  const crowds = [...group(entries, ({ key }) => pageOf(key))].filter(
    ([, each]) => each.length > FEW_ENTRIES,
  );
  const crowded = new Set(crowds.map(([table]) => table));
  const isTold = ({ field, key }: Change) =>
    IMPLIED.includes(field) ||
    (field === "pte.marks" && rewritten.has(key)) ||
    (field === "pte.value" && crowded.has(pageOf(key)));
  const changes = scene.moment.changes
    .filter((change) => !isTold(change))
    .map((change) => ({ change, rank: rank(change) }))
    .sort((a, b) => a.rank - b.rank);
  const rows = crowds.slice(0, limit / 2).map(([, each]) => crowdRow(reader, each, plain));
  const untold = sum(crowds.slice(rows.length), ([, each]) => each.length);
  for (const [done, { change }] of changes.entries()) {
    if (rows.length >= limit) return { rows, more: untold + changes.length - done, note };
    rows.push(...rowsOf(reader, change, plain));
  }
  return { rows, more: untold, note };
}
