// TLSF: its blocks, the bitmap of rows, and for each row in use its bitmap and lists.

import { useEffect, useRef } from "react";
import {
  TLSF_COLUMNS,
  TLSF_ROWS,
  tlsfBlockAt,
  tlsfBlocks,
  tlsfLeast,
  tlsfList,
  tlsfListFor,
} from "../../../kernel/systems/allocators";
import { sizeOf } from "../../../kernel/systems/blocks";
import { windowAround } from "../../../layout/cells";
import type { Scene } from "../../../store/scene";
import { formatSize } from "../../../text/format";
import { classes } from "../../../widgets/controls";
import { Term } from "../../../widgets/Tip";
import { setBits } from "../../../wire/schema";
import { TONES, toned } from "../tones";
import { numbersNamed } from "../touched";
import { BlockStrip, currentBlock } from "./Blocks";
import { Chain } from "./Chain";

const MOST_LISTS = 3;
const COLUMNS = Array.from({ length: TLSF_COLUMNS }, (_, column) => column);

const leastOfRow = (row: number) => formatSize(tlsfLeast(row * TLSF_COLUMNS));

interface RowProps {
  scene: Scene;
  row: number;
  /** The list of the free block in hand, and that at which the step's search begins. */
  current: number | undefined;
  sought: number | undefined;
}

function Row({ scene, row, current, sought }: RowProps) {
  const { kernel, marks } = scene;
  const first = row * TLSF_COLUMNS;
  const set = setBits(kernel.table.get("tlsf_bitmap.bits", row)).map((column) => first + column);
  const shown = set.slice(...windowAround(set.length, set.indexOf(current ?? -1), MOST_LISTS));
  const isInHand = [current, sought].some((list) => COLUMNS.includes((list ?? -1) - first));
  const ref = useRef<HTMLLIElement>(null);
  useEffect(() => {
    const item = ref.current;
    if (isInHand && item) item.parentElement?.scrollTo({ top: item.offsetTop - item.offsetHeight });
  }, [isInHand]);
  return (
    <li ref={ref} data-row={row}>
      <span>
        <b>row {row}</b> from {leastOfRow(row)}
      </span>
      <span
        className="bit-row"
        role="img"
        aria-label={`Columns ${set.map((list) => list - first)}`}
      >
        {COLUMNS.map((column) => first + column).map((list) => (
          <i
            key={list}
            className={classes(
              set.includes(list) && "set",
              list === current && "selected",
              (list === sought || marks.has("tlsf_list", list)) && "changed",
            )}
            title={`Column ${list - first}: blocks from ${formatSize(tlsfLeast(list))}`}
          />
        ))}
      </span>
      <span className="row-lists">
        {shown.map((list) => (
          <Chain
            key={list}
            scene={scene}
            blocks={tlsfList(kernel, list).map((start) => tlsfBlockAt(kernel, start))}
            most={shown.length > 1 ? 2 : 3}
          />
        ))}
        {set.length > shown.length && (
          <span className="muted">and {set.length - shown.length} more lists</span>
        )}
      </span>
    </li>
  );
}

export function Tlsf({ scene }: { scene: Scene }) {
  const { kernel, marks, moment } = scene;
  const blocks = tlsfBlocks(kernel);
  const block = blocks[currentBlock(scene, blocks) ?? -1];
  const current = block?.kind === "free" ? tlsfListFor(sizeOf(block)) : undefined;
  const [[soughtRow], [column]] = [
    numbersNamed(moment.span, "row"),
    numbersNamed(moment.span, "column"),
  ];
  const sought = column === undefined ? undefined : (soughtRow ?? 0) * TLSF_COLUMNS + column;
  const set = setBits(kernel.table.get("tlsf_bitmap.bits", TLSF_ROWS));
  const length = Math.floor(tlsfListFor(kernel.table.get("heap.size") - 1n) / TLSF_COLUMNS) + 1;
  const rows = Array.from({ length }, (_, row) => row);
  const isMarked = (row: number) => row === soughtRow || marks.has("tlsf_bitmap", row);
  const heading = (
    <>
      <Term name="TLSF" /> <span className="muted">each block follows a header of 16 bytes</span>
    </>
  );
  return (
    <>
      <BlockStrip scene={scene} blocks={blocks} heading={heading} />
      <div className="chip-row first-level">
        <h3>First level</h3>
        {rows.map((row) => (
          <span
            key={row}
            className={classes("chip wide", isMarked(row) && "changed")}
            title={`Row ${row}, from ${leastOfRow(row)}: its bit is ${set.includes(row) ? 1 : 0}`}
            {...toned(set.includes(row) ? TONES.data : TONES.absent)}
          >
            {leastOfRow(row).replace(" B", "")}
          </span>
        ))}
      </div>
      <div className="system-part">
        <div className="part-head">
          <h3>
            Second level{" "}
            <span className="muted">
              a bit for each of a row’s 32 lists, and the lists that have blocks
            </span>
          </h3>
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
        <ul className="scrolling second-level" tabIndex={0} aria-label="The rows of TLSF">
          {rows
            .filter((row) => set.includes(row) || isMarked(row))
            .map((row) => (
              <Row key={row} scene={scene} row={row} current={current} sought={sought} />
            ))}
        </ul>
      </div>
    </>
  );
}
