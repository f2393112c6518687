import { type ReactNode, useLayoutEffect, useState } from "react";
import { classes } from "./controls";
import { useSize } from "./Sized";

interface VirtualListProps {
  className: string;
  label: string;
  count: number;
  rowHeight: number;
  /** The row that is brought to the middle whenever this number or `subject` changes. */
  centre: number;
  subject: unknown;
  row(index: number): ReactNode;
}

const SPARE_ROWS = 3;

/** A scrolling list of equally tall rows, of which only the visible ones exist. */
export function VirtualList(props: VirtualListProps) {
  const { className, label, count, rowHeight, centre, subject, row } = props;
  const { ref, size, scale } = useSize<HTMLElement>();
  // Only whole rows show, so that none is cut in half.
  const visible = Math.max(1, Math.floor(size.height / rowHeight));
  const rest = Math.max(0, size.height / rowHeight - visible);
  const centred =
    rowHeight * Math.max(0, Math.min(centre - Math.floor(visible / 2), count - visible));
  const [scrolled, setScrolled] = useState({ subject, centre, top: centred, byHand: false });
  const byHand = scrolled.byHand && scrolled.subject === subject && scrolled.centre === centre;
  const top = byHand ? scrolled.top : centred;

  useLayoutEffect(() => {
    if (byHand) return;
    // Scrolling needs a layout. In the next frame, it shares the one that painting needs anyway.
    const frame = requestAnimationFrame(() => ref.current?.scrollTo({ top: top * scale }));
    return () => cancelAnimationFrame(frame);
  }, [ref, byHand, top, scale]);

  const first = Math.max(0, Math.floor(top / rowHeight) - (byHand ? SPARE_ROWS : 0));
  const end = Math.min(
    count,
    byHand ? first + visible + 2 * SPARE_ROWS : centred / rowHeight + visible,
  );
  const rem = (rows: number) => `${(rows * rowHeight) / 16}rem`;
  return (
    <section
      ref={ref}
      className={classes("virtual", className)}
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
      tabIndex={0}
      onScroll={(event) => {
        const now = event.currentTarget.scrollTop / scale;
        if (Math.abs(now - top) > 1) setScrolled({ subject, centre, top: now, byHand: true });
      }}
    >
      <div style={{ height: rem(count + rest), paddingTop: rem(first), lineHeight: rem(1) }}>
        {Array.from({ length: Math.max(0, end - first) }, (_, offset) => row(first + offset))}
      </div>
    </section>
  );
}
