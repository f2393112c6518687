// The B+tree, as far as its nodes are resident. Each node has the look of its page's state.

import { type BTreeNode, nodeReader, pathTo, ROOT_PAGE, topsOf } from "../../kernel/systems/btree";
import { readPage } from "../../kernel/systems/vmcache";
import { type Level, layOutTree } from "../../layout/btree";
import { windowAround } from "../../layout/cells";
import type { Scene } from "../../store/scene";
import { clip, formatCount, formatWord, plural } from "../../text/format";
import { stateName } from "../../text/systems";
import { classes, pressable } from "../../widgets/controls";
import { Drawing, type Size } from "../../widgets/Sized";
import { Term } from "../../widgets/Tip";
import { STATE_TONES, toned } from "./tones";

const PITCH = 80;
const WIDEST = 150;
/** Room on each side for the counts of what is left out. */
const MARGIN = 22;
const LETTER = 6.1;
const LOWEST_LEVEL = 32;

interface BTreeProps {
  scene: Scene;
  current: number | null;
  isMarked(page: number): boolean;
  onPick(page: number): void;
}

/** All keys if they fit, and else the first and the last, or their number. */
function keysOf(node: BTreeNode | null, letters: number): string {
  if (!node) return "on disk";
  if (node.count === 0) return "empty";
  const key = (index: number) => formatWord(node.keyAt(index));
  const all = Array.from({ length: Math.min(node.count, letters) }, (_, i) => key(i)).join(" ");
  const texts = [all, `${key(0)}…${key(node.count - 1)}`, plural(node.count, "key")];
  return texts.find((text) => text.length <= letters) ?? clip(all, letters);
}

function Nodes({ scene, current, isMarked, onPick, size }: BTreeProps & { size: Size }) {
  const read = nodeReader(scene.kernel);
  const tops = topsOf(scene.kernel, read);
  const path = pathTo(read, tops, current ?? ROOT_PAGE);
  const room = size.width - 2 * MARGIN;
  const all = layOutTree({ read, tops, path }, room, PITCH);
  const fitting = Math.max(1, Math.floor(size.height / LOWEST_LEVEL));
  const levels = all.slice(...windowAround(all.length, path.length - 1, fitting));
  const pitch = Math.min(size.height / levels.length, 64);
  const height = pitch >= 40 ? 30 : 17;
  const topOf = (depth: number) =>
    2 + depth * Math.min((size.height - height - 4) / (levels.length - 1 || 1), 64);
  const widths = levels.map(({ nodes }) => {
    const gaps = nodes.slice(1).map(({ x }, i) => x - (nodes[i]?.x ?? 0));
    const edges = nodes.map(({ x }) => 2 * Math.min(x, room - x));
    return Math.min(WIDEST, ...gaps, ...edges) - 6;
  });
  return levels.map(({ nodes, before, after }, depth) => {
    const [y, width = 0, above = 0] = [topOf(depth), widths[depth], widths[depth - 1]];
    return (
      <g key={all.indexOf(levels[depth] as Level)} transform={`translate(${MARGIN} 0)`}>
        {nodes.map(({ page, x, parent, share }) => {
          const [node, word] = [read(page), readPage(scene.kernel, page)];
          // A stub leads to a parent that is on the disk, or in a level that has no room.
          const from =
            parent && depth > 0
              ? `${parent.x + (share - 0.5) * above},${topOf(depth - 1) + height}`
              : `${x},${y - 8}`;
          return (
            <g key={page}>
              {page !== ROOT_PAGE && (
                <path
                  className={classes("edge", !parent && "stray", path.includes(page) && "on-path")}
                  d={`M${from}L${x},${y}`}
                />
              )}
              <g
                className={classes(
                  "shape",
                  page === current && "selected",
                  isMarked(page) && "changed",
                )}
                data-page={page}
                {...toned(STATE_TONES[word.state])}
                {...pressable(`Page ${page}, ${stateName(word)}: ${keysOf(node, 60)}`, () =>
                  onPick(page),
                )}
              >
                <title>{`Page ${page}: ${keysOf(node, 200)}`}</title>
                <rect x={x - width / 2} y={y} width={width} height={height} rx={4} />
                {height > 20 && (
                  <text className="small" x={x} y={y + 8.5}>
                    page {page}
                  </text>
                )}
                <text className="keys" x={x} y={y + height - 9}>
                  {keysOf(node, Math.floor((width - 4) / LETTER))}
                </text>
                {word.dirty && (
                  <circle className="dirty-dot" cx={x + width / 2 - 1} cy={y + 1} r={3.5} />
                )}
              </g>
            </g>
          );
        })}
        {nodes.length === 0 && (
          <text className="more" x={room / 2} y={y + height / 2}>
            This level is on the disk
          </text>
        )}
        {[before, after].map(
          (count, side) =>
            count > 0 && (
              <text
                key={side ? "after" : "before"}
                className="more"
                x={side ? room + MARGIN / 2 : -MARGIN / 2}
                y={y + height / 2}
              >
                +{count}
              </text>
            ),
        )}
      </g>
    );
  });
}

export function BTree(props: BTreeProps) {
  const { table } = props.scene.kernel;
  return (
    <div className="system-part btree">
      <div className="part-head">
        <h3>
          <Term name="B+tree" />{" "}
          <span className="muted">
            {plural(table.get("btree.height"), "level")}, {plural(table.get("btree.pages"), "node")}
            , up to {formatCount(table.get("btree.fanout"))} keys in each
          </span>
        </h3>
      </div>
      <Drawing className="btree-nodes" label="The B+tree’s nodes">
        {(size) => <Nodes {...props} size={size} />}
      </Drawing>
    </div>
  );
}
