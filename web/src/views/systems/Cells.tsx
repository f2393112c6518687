// A run of pages, slots or blocks. The more they are, the smaller and quieter each is drawn.

import { ChevronLeft, ChevronRight, ZoomIn, ZoomOut } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { CellLayout } from "../../layout/cells";
import { formatCount } from "../../text/format";
import { Canvas } from "../../widgets/Canvas";
import { classes, IconButton } from "../../widgets/controls";
import { useSize } from "../../widgets/Sized";
import { type Cell, paintCells } from "./paintCells";

interface CellsProps {
  className?: string;
  heading: ReactNode;
  legend?: ReactNode;
  label: string;
  count: number;
  /** The one that is selected, or that the step is about. */
  current: number | null;
  cellAt(index: number): Cell;
  isMarked(index: number): boolean;
  describe(index: number): string;
  onPick(index: number): void;
}

/** Not every cell has something to select, so the keys move a cursor of their own. */
function useCursor(current: number | null) {
  const [cursor, setCursor] = useState({ index: current, current });
  if (cursor.current !== current) setCursor({ index: current, current });
  return [cursor.index, (index: number) => setCursor({ index, current })] as const;
}

export function Cells(props: CellsProps) {
  const { className, heading, legend, label, count, cellAt, isMarked, describe, onPick } = props;
  const { ref, size } = useSize<HTMLDivElement>();
  const [zoomed, setZoomed] = useState(false);
  const [at, moveTo] = useCursor(props.current);
  const cursor = at !== null && at < count ? at : null;
  const layout = new CellLayout(size, count, cursor ?? 0, zoomed);
  const { first, end, capacity, rowLength } = layout;

  function pick(index: number | null): void {
    if (index === null || count === 0) return;
    const inside = Math.max(0, Math.min(index, count - 1));
    moveTo(inside);
    onPick(inside);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -rowLength, ArrowDown: rowLength };
    const by = { ...moves, PageUp: -capacity, PageDown: capacity, Enter: 0 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    pick(cursor === null ? 0 : cursor + by);
  }

  return (
    <div className={classes("system-part cell-run", className)}>
      <div className="part-head">
        <h3>{heading}</h3>
        {legend}
        {capacity < count && (
          <span className="pager">
            <IconButton
              icon={ChevronLeft}
              className="quiet"
              label="Show the ones before"
              disabled={first === 0}
              onClick={() => moveTo(first - capacity)}
            />
            {formatCount(first)}–{formatCount(end - 1)}
            <IconButton
              icon={ChevronRight}
              className="quiet"
              label="Show the next ones"
              disabled={end === count}
              onClick={() => moveTo(end)}
            />
          </span>
        )}
        {(zoomed || !layout.isWordy) && (
          <IconButton
            icon={zoomed ? ZoomOut : ZoomIn}
            className="quiet"
            label={zoomed ? "Show as many as fit" : "Show fewer, with their words"}
            onClick={() => setZoomed(!zoomed)}
          />
        )}
      </div>
      <div
        ref={ref}
        className="cell-room"
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={Math.max(count - 1, 0)}
        aria-valuenow={cursor ?? 0}
        aria-valuetext={count > 0 ? describe(cursor ?? 0) : "none"}
        onKeyDown={onKeyDown}
        // A click takes no focus, so that the arrows go on stepping through time.
        onMouseDown={(event) => event.preventDefault()}
      >
        <Canvas
          className="cell-canvas"
          label={label}
          paint={(brush) =>
            paintCells(brush, layout, cellAt, (index) =>
              isMarked(index) ? "mark" : index === cursor ? "ink" : null,
            )
          }
          onPick={(point) => pick(layout.indexAt(point))}
          describe={(point) => {
            const index = layout.indexAt(point);
            return index === null ? "" : describe(index);
          }}
        />
      </div>
      <p className="part-foot">{cursor === null ? "" : describe(cursor)}</p>
    </div>
  );
}
