// The whole page table as a tree. The top and the walk's path are open; the rest opens on a click.

import { useState } from "react";
import type { Kernel } from "../../kernel/kernel";
import {
  canonical,
  type Entry,
  hasFlag,
  LEVEL_NAMES,
  levelShift,
  ROOT_LEVEL,
  usedEntries,
} from "../../kernel/paging";
import type { Scene } from "../../store/scene";
import { selectAddress } from "../../store/store";
import { formatAddress, formatSize, plural } from "../../text/format";
import { absence, entryFlags } from "../../text/values";
import { classes } from "../../widgets/controls";
import { VirtualList } from "../../widgets/VirtualList";

interface Row {
  entry: Entry;
  address: bigint;
  open: boolean;
}

function rowsOf(kernel: Kernel, isOpen: (entry: Entry) => boolean): Row[] {
  const rows: Row[] = [];
  // The level falls with each call, so even a table that names itself ends.
  function add(table: bigint, level: number, base: bigint): void {
    for (const entry of usedEntries(kernel, table, level)) {
      const address = canonical(base | (BigInt(entry.index) << levelShift(level)));
      const open = !entry.isLeaf && isOpen(entry);
      rows.push({ entry, address, open });
      if (open && entry.frame !== null) add(entry.frame, level - 1, address);
    }
  }
  add(kernel.geometry.root, ROOT_LEVEL, 0n);
  return rows;
}

function remarkOn({ kernel, label }: Scene, { entry, address }: Row): string {
  if (entry.isLeaf) {
    const remarks = [
      label(address),
      entry.level > 1 && "huge page",
      hasFlag(entry.value, "by_hand") && "by hand",
    ];
    return remarks.filter(Boolean).join(", ");
  }
  const below = plural(
    usedEntries(kernel, entry.frame ?? 0n, entry.level - 1).length,
    "entry",
    "entries",
  );
  return address === kernel.geometry.linearBase ? `${below}, the linear map` : below;
}

export function TableTree({ scene }: { scene: Scene }) {
  const [chosen, setChosen] = useState<ReadonlyMap<bigint, boolean>>(new Map());
  const path = new Set(scene.place.walk.entries.map((entry) => entry.key));
  const rows = rowsOf(
    scene.kernel,
    ({ key, level }) => chosen.get(key) ?? (path.has(key) || level === ROOT_LEVEL),
  );

  function row(index: number) {
    const each = rows[index] as Row;
    const { entry, address, open } = each;
    return (
      <button
        key={`${entry.level} ${address}`}
        type="button"
        className={classes(
          "table-row",
          path.has(entry.key) && "on-path",
          scene.marks.has("entry", entry.key) && "changed",
        )}
        style={{ "--depth": ROOT_LEVEL - entry.level } as React.CSSProperties}
        aria-expanded={entry.isLeaf ? undefined : open}
        onClick={() =>
          entry.isLeaf ? selectAddress(address) : setChosen(new Map(chosen).set(entry.key, !open))
        }
      >
        <strong>
          {LEVEL_NAMES[entry.level]}[{entry.index}]
        </strong>
        <span>{formatAddress(address)}</span>
        <span>{formatSize(1n << levelShift(entry.level))}</span>
        <span>→ {formatAddress(entry.frame ?? 0n)}</span>
        <span>{absence(entry.value) ?? entryFlags(entry.value).join(" ")}</span>
        <span className="muted">{remarkOn(scene, each)}</span>
      </button>
    );
  }

  return (
    <VirtualList
      className="table-tree"
      label="The whole page table"
      count={rows.length}
      rowHeight={20}
      centre={rows.findLastIndex(({ entry }) => path.has(entry.key))}
      subject={scene.place.address}
      row={row}
    />
  );
}
