// What changed in the systems above the kernel API, as rows of the step's table.

import { HEADER, TLSF_ROWS, tlsfLeast, tlsfSize } from "../kernel/systems/allocators";
import { addressInLedger } from "../kernel/systems/blocks";
import { sizeOfOrder } from "../kernel/systems/buddy";
import { coreOfHold, pageAddress, readStateWord, vmcacheRange } from "../kernel/systems/vmcache";
import type { Scene } from "../store/scene";
import { type Entity, type Field, part, setBits, splitField } from "../wire/schema";
import type { Change } from "../wire/table";
import type { ChangeRow } from "./changes";
import { formatAddress, formatSize, plural, shortAddress } from "./format";
import { blockName, heapOffset, stateName, unpackName } from "./systems";

/** The most telling first. */
export const SYSTEM_ENTITIES: Entity[] = [
  "file",
  "file_mapping",
  "cached_page",
  "page_cache",
  "disk_block",
  "disk",
  "vmcache_page",
  "vmcache_slot",
  "vmcache_hold",
  "vmcache",
  "btree",
  "exmap_interface",
  "exmap",
  "snapshot",
  "region",
  "heap_row",
  "bootalloc",
  "buddy_free",
  "tlsf_block",
  "tiny_block",
  "tinyalloc",
  "mi_segment",
  "mi_page",
];

/** Another row of the same step tells these. */
export const IMPLIED_BY_SYSTEMS: Field[] = [
  "cached_page.arrival",
  "heap_row.used",
  "buddy_record.base",
  "buddy_row.bits",
  "buddy_free.previous",
  "tlsf_links.previous",
  "tlsf_block.below",
];

export const SYSTEM_FIELD_WORDS: Partial<Record<Field, string>> = {
  "page_cache.misses": "major faults",
  "disk_block.first_word": "first 8 bytes",
  "vmcache.used": "frames used",
  "exmap_interface.free": "free frames",
  "exmap_interface.waiting": "held back",
  "region.unclaimed": "unclaimed tables",
  "region.unfinished": "unfinished tables",
  "region.helped": "tables helped with",
  "region.copies": "pages copied",
  "region.kept": "frames kept",
  "heap.bytes": "held",
  "mi_page.local_free": "local-free",
  "mi_page.thread_free": "thread-free",
  "mi_page.cut": "blocks cut",
  "mi_page.used": "blocks used",
};

/** Undefined for the kernel's own entities. */
export function systemSubject({ kernel }: Scene, { field, key }: Change): string | undefined {
  const at = (address = key) => heapOffset(kernel, address);
  const subjects: Partial<Record<Entity, () => string>> = {
    disk: () => "Disk",
    disk_block: () => `Block ${key}`,
    file: () => `File ${unpackName(kernel.table.get("file.name", key))}`,
    file_mapping: () => `File mapping ${key}`,
    page_cache: () => "Page cache",
    cached_page: () => `Cache slot ${key}`,
    vmcache: () => "vmcache",
    vmcache_page: () => `Page ${key}`,
    vmcache_slot: () => `Resident slot ${key}`,
    vmcache_hold: () => `Fix by core ${coreOfHold(key)}`,
    btree: () => "B+tree",
    exmap: () => "exmap",
    exmap_interface: () => `Interface ${key}`,
    region: () => "Region",
    snapshot: () => `Snapshot ${key}`,
    shared_frame: () => `Frame ${formatAddress(key)}`,
    heap: () => "Heap",
    bootalloc: () => "bootalloc",
    boot_block: () => `Header of ${at(key + HEADER)}`,
    buddy_list: () => `List of ${formatSize(sizeOfOrder(Number(key)))}`,
    buddy_free: () => `Free block ${at()}`,
    buddy_record: () => `Record ${at()}`,
    tlsf_bitmap: () => (Number(key) === TLSF_ROWS ? "Bitmap of rows" : `Bitmap of row ${key}`),
    tlsf_list: () => `List from ${formatSize(tlsfLeast(Number(key)))}`,
    tlsf_block: () => `Block ${at(key + HEADER)}`,
    tlsf_links: () => `Free block ${at()}`,
    tinyalloc: () => "tinyalloc",
    tiny_block: () => `Descriptor ${at()}`,
    mi_segment: () => `Segment ${at()}`,
    mi_page: () => {
      const size = kernel.table.get("mi_page.block_size", key);
      return size ? `Page for ${formatSize(size)}` : "Returned page";
    },
    mi_block: () => `Free block ${at()}`,
  };
  return subjects[splitField(field)[0]]?.();
}

function ledgerRows(scene: Scene, { key, before, after }: Change): ChangeRow[] {
  return setBits(before ^ after).map((bit) => {
    const value = addressInLedger(scene.kernel, key, bit);
    const holder = (word: bigint) => ((word >> BigInt(bit)) & 1n ? "program’s" : "allocator’s");
    const subject = `Block ${scene.label(value) ?? heapOffset(scene.kernel, value)}`;
    const selects = { kind: "address", value } as const;
    return { subject, before: holder(before), after: holder(after), selects };
  });
}

function bitList(word: bigint): string {
  const bits = setBits(word);
  return bits.length > 4 ? plural(bits.length, "bit") : bits.join(", ") || "none";
}

type Wording = [field: string | undefined, show: (value: bigint) => string];

function wordingsOf({ kernel, label }: Scene, field: Field): Wording[] | undefined {
  const page = (plusOne: bigint) => (plusOne ? `page ${plusOne - 1n}` : "none");
  const shape = (name: string, word: bigint) => part("vmcache_page.shape", name, word);
  const tlsf = (word: bigint) => `${formatSize(tlsfSize(word))}${word & 1n ? ", free" : ""}`;
  const wordings: Partial<Record<Field, Wording[]>> = {
    "cached_page.block": [
      [undefined, (block) => (block ? blockName(kernel, Number(block)) : "empty")],
    ],
    "cached_page.frame": [["frame", (frame) => (frame ? formatAddress(frame) : "none")]],
    "cached_page.dirty": [[undefined, (dirty) => (dirty ? "dirty" : "clean")]],
    "vmcache_page.word": [
      [undefined, (word) => stateName(readStateWord(word))],
      ["version", (word) => String(readStateWord(word).version)],
    ],
    "vmcache_page.shape": [
      [undefined, (word) => (shape("dirty", word) ? "dirty" : "clean")],
      [undefined, (word) => (shape("is_part", word) ? "a part" : "a page")],
      ["size", (word) => `${4 * (1 + shape("more_pages", word))}K`],
    ],
    "vmcache_slot.page_plus_one": [[undefined, page]],
    "vmcache_hold.page_plus_one": [[undefined, page]],
    "snapshot.start": [[undefined, (at) => (at ? (label(at) ?? shortAddress(at)) : "none")]],
    "shared_frame.others": [["references", (others) => String(others + 1n)]],
    "tlsf_block.size": [[undefined, (word) => (word ? tlsf(word) : "none")]],
    "tlsf_bitmap.bits": [["set", bitList]],
    "mi_segment.pages": [["pages", bitList]],
  };
  return wordings[field];
}

/** Undefined for a change that the general wording suits. */
export function systemRows(scene: Scene, change: Change): ChangeRow[] | undefined {
  if (change.field === "heap_row.starts") return ledgerRows(scene, change);
  const [entity] = splitField(change.field);
  const selects: Partial<Record<Entity, ChangeRow["selects"]>> = {
    vmcache_page: {
      kind: "address",
      value: pageAddress(vmcacheRange(scene.kernel), Number(change.key)),
    },
    shared_frame: { kind: "frame", value: change.key },
  };
  return wordingsOf(scene, change.field)
    ?.map(([field, show]) => ({
      subject: systemSubject(scene, change) ?? entity,
      field,
      before: show(change.before),
      after: show(change.after),
      selects: selects[entity],
    }))
    .filter((row) => row.before !== row.after);
}
