// A moment's changes as rows that read "subject, field: old → new".

import { flippedFrames } from "../kernel/focus";
import { readReservation } from "../kernel/frames";
import { EntryIndex, LEVEL_NAMES, locate, pageOf } from "../kernel/paging";
import type { Selection } from "../kernel/place";
import { type Node, nodeFrom, writerOf } from "../kernel/trees";
import type { Scene } from "../store/scene";
import { ENTITIES, FIELDS, type Field, nameOf, part, splitField } from "../wire/schema";
import type { Change } from "../wire/table";
import * as format from "./format";
import { absence, formatValue } from "./values";

export interface ChangeRow {
  subject: string;
  field?: string;
  before: string;
  after: string;
  selects?: Selection;
}

/** The most telling entities come first. Those not listed follow. */
const ORDER = ["superblock", "node", "pte", "word", "frame_row", "shootdown", "tlb", "lock"];
const LINKS: Field[] = ["node.left", "node.right", "node.colour", "tree.root", "tree.count"];
const IMPLIED: Field[] = [
  "node.parent",
  "core.state",
  "core.wait_key",
  "shootdown.start",
  "shootdown.size",
];

/** Reads the changed things, also those that the moment has removed. */
class Reader {
  private readonly old = new Map<string, bigint>();
  private readonly formerEntries = new EntryIndex();

  constructor(readonly scene: Scene) {
    for (const { field, key, before } of scene.moment.changes) {
      if (field.startsWith("node.")) this.old.set(`${field} ${key}`, before);
      if (field === "pte.value") this.formerEntries.update(key, 0n, before);
    }
  }

  isNewOrGone(node: bigint): boolean {
    return this.old.has(`node.kind ${node}`);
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
    const { kind, start } = this.node(key);
    return (kind === "vma" && this.scene.label(start)) || format.shortAddress(start);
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
  if (plain && (node.kind !== "vma" || LINKS.includes(change.field))) return [];
  if (name !== "kind" && reader.isNewOrGone(change.key)) return [];
  const noun = node.kind === "free" ? "Free range" : plain ? "Mapping" : "VMA";
  const selects = { kind: "address", value: node.start } as const;
  const row = { subject: `${noun} ${reader.nodeName(change.key)}`, selects };
  const showProt = (prot: bigint | number) =>
    (plain ? format.plainProt : format.formatProt)(Number(prot));
  if (name === "kind") {
    const size = format.formatSize(node.end - node.start);
    const whole = node.kind === "vma" ? `${size}, ${showProt(node.prot)}` : size;
    return [{ ...row, ...pair(change, (kind) => (kind ? whole : "none")) }];
  }
  if (name === "size") return [{ ...row, field: name, ...sizes(change) }];
  if (name === "start") return [{ ...row, field: name, ...pair(change, format.shortAddress) }];
  if (name === "prot") return [{ ...row, field: "permissions", ...pair(change, showProt) }];
  return genericRows(reader, change).map((each) => ({ ...each, ...row }));
}

function entryRows(reader: Reader, change: Change, plain: boolean): ChangeRow[] {
  const where = reader.entry(change.key);
  if (plain && (where?.level !== 1 || change.field !== "pte.value")) return [];
  const selects = where ? ({ kind: "address", value: where.address } as const) : undefined;
  if (plain && where) {
    const show = (value: bigint) => {
      if (!value) return "empty";
      if (absence(value)) return "switched off";
      const frame = `frame ${format.hex(BigInt(part("pte.value", "frame_number", value)) << 12n)}`;
      return part("pte.value", "writable", value) ? frame : `${frame}, read only`;
    };
    return [{ subject: `Entry for ${reader.page(where.address)}`, selects, ...pair(change, show) }];
  }
  const index = (change.key - pageOf(change.key)) / 8n;
  const subject = `${LEVEL_NAMES[where?.level ?? 0] || "Table"} entry ${index}`;
  return genericRows(reader, change).map((row) => ({ ...row, subject, selects }));
}

function frameRows(change: Change): ChangeRow[] {
  const frames = flippedFrames(change);
  const first = frames[0] ?? 0n;
  const taken = change.after > change.before;
  const more = frames.length > 1 ? ` and ${frames.length - 1} more` : "";
  return [
    {
      subject: `Frame ${format.formatAddress(first)}${more}`,
      before: taken ? "free" : "used",
      after: taken ? "used" : "free",
      selects: { kind: "frame", value: first },
    },
  ];
}

function subjectOf({ scene }: Reader, { field, key, run }: Change): string {
  const [entity] = splitField(field);
  const type = ENTITIES[entity].key;
  if (entity === "tlb") return `May cache ${scene.label(key) ?? format.shortAddress(key)}`;
  const name = formatValue(scene.kernel, type, key);
  if (["tree", "lock", "reservation"].includes(type))
    return format.capitalise(name.replace(/^the /, ""));
  const nouns: Record<string, string> = {
    word: "Bytes at",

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
  const name = splitField(field)[1].replaceAll("_", " ");
  if (spec.type === "packed") {
    return Object.keys(spec.parts ?? {})
      .map((each) => ({
        subject,
        field: each,
        ...pair(change, (word) => format.formatCount(part(field, each, word))),
      }))
      .filter((row) => row.before !== row.after);
  }
  const show = (value: bigint) => {
    if (spec.type === "node") return reader.nodeName(value);
    return spec.names ? nameOf(field, value) : formatValue(reader.scene.kernel, spec.type, value);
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
  if (plain) return [];
  if (entity === "frame_row") return frameRows(change);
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
): { rows: ChangeRow[]; more: number } {
  const reader = new Reader(scene);
  const changes = scene.moment.changes
    .filter(({ field }) => !IMPLIED.includes(field))
    .map((change) => ({ change, rank: rank(change) }))
    .sort((a, b) => a.rank - b.rank);
  const rows: ChangeRow[] = [];
  for (const [done, { change }] of changes.entries()) {
    if (rows.length >= limit) return { rows, more: changes.length - done };
    rows.push(...rowsOf(reader, change, plain));
  }
  return { rows, more: 0 };
}
