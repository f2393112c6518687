import { linkHorizontal } from "d3-shape";
import { clip } from "../../text/format";
import type { Box } from "../../widgets/Canvas";

const curve = linkHorizontal();

interface CellProps {
  box: Box;
  top: string;
  bottom?: string;
  /** It stands for the 512 parts of a 2 MiB page. */
  isStack?: boolean;
}

/** How many letters fit into a cell. Its upper line is bold. */
export const roomIn = (box: Box) => Math.floor((box.width - 16) / 7);

export function Cell({ box, top, bottom, isStack }: CellProps) {
  const middle = box.y + box.height / 2;
  const room = Math.floor((box.width - 16) / 6.4);
  const twoLines = bottom !== undefined && box.height >= 30;
  return (
    <>
      {isStack &&
        [6, 3].map((by) => (
          <rect key={by} className="behind" {...box} x={box.x + by} y={box.y + by / 2} rx={8} />
        ))}
      <rect {...box} rx={8} />
      <text className="top" x={box.x + 12} y={twoLines ? middle - 8 : middle}>
        {clip(top, roomIn(box))}
      </text>
      {twoLines && (
        <text className="bottom" x={box.x + 12} y={middle + 9}>
          {clip(bottom, room)}
        </text>
      )}
    </>
  );
}

export function Arrow({ from, to, kind }: { from: Box; to: Box; kind: string }) {
  const source: [number, number] = [from.x + from.width + 2, from.y + from.height / 2];
  const [x, y] = [to.x - 3, to.y + to.height / 2];
  return (
    <g className={`arrow ${kind}`}>
      <path d={curve({ source, target: [x - 7, y] }) ?? ""} />
      <path className="head" d={`M${x},${y}l-9,-5v10z`} />
    </g>
  );
}

/** The way of an access that did not ask the page table: it slips under the entry. */
export function Bypass({ from, under, to }: { from: Box; under: Box; to: Box }) {
  const [left, right, low] = [under.x - 4, under.x + under.width + 4, under.y + under.height + 3];
  const [x, y] = [to.x - 3, to.y + to.height / 2];
  const down = curve({
    source: [from.x + from.width + 2, from.y + from.height / 2],
    target: [left, low],
  });
  const onward = curve({ source: [right, low], target: [x - 7, y] });
  return (
    <g className="arrow lit stale">
      <path d={`${down}H${right}${onward}`} />
      <path className="head" d={`M${x},${y}l-9,-5v10z`} />
    </g>
  );
}

/** Says how much is left out above a box. */
export function Skipped({ above, text }: { above: Box; text: string }) {
  return (
    <text className="skipped" x={above.x + 12} y={above.y - 12}>
      ⋮ {text}
    </text>
  );
}

/** A word pinned to the corner of a box, clear of its text. */
export function Tag({ on, tone, text }: { on: Box; tone: string; text: string }) {
  return (
    <g className={`tag ${tone}`} transform={`translate(${on.x + on.width - 4},${on.y})`}>
      <rect x={-40} y={-11} width={80} height={16} rx={8} />
      <text y={-3}>{text}</text>
    </g>
  );
}
