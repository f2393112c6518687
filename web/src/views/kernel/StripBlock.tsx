import { contains } from "../../kernel/kernel";
import type { Picture } from "../../kernel/picture";
import { isFileMapping, isHeapBlock, type Node, wantsHugePages } from "../../kernel/trees";
import type { Piece } from "../../layout/strip";
import { clip, formatAddress, formatProt, formatSize } from "../../text/format";
import { classes, pressable } from "../../widgets/controls";
import { useSelect } from "./selecting";

const LETTER = 6.2;
/** Anything larger is drawn with a fold mark. */
const LONG = 1n << 24n;

/** The words for a block, from the fullest to the shortest. */
function namesOf(scene: Picture, node: Node | undefined, kind: string): string[] {
  if (!node) return [kind === "hole" ? kind : "in no tree"];
  const name = scene.nodeName(node);
  if (kind === "taken") return name === "guard" ? [name] : [name ? `${name} · taken` : kind, kind];
  if (kind !== "vma") return [kind];
  const use = isHeapBlock(node) ? "heap" : isFileMapping(node) ? "file" : null;
  const sort = wantsHugePages(node) ? "wants huge" : use;
  // A VMA gets 2 MiB pages only where they fit, so the strip tells its wish and the walk the fact.
  return sort
    ? [`${name ?? "VMA"} · ${sort}`, ...(name ? [name] : [sort, "VMA"])]
    : [name ?? "VMA"];
}

function fitting(texts: string[], room: number): string {
  return texts.find((text) => text.length <= room) ?? clip(texts.at(-1) ?? "", room);
}

interface StripBlockProps {
  scene: Picture;
  /** Undefined for addresses that are in no tree. */
  node: Node | undefined;
  /** The pieces that it covers. Its label goes on the widest that no VMA covers. */
  pieces: Piece[];
  height: number;
}

export function StripBlock({ scene, node, pieces, height }: StripBlockProps) {
  const { kernel, marks, place } = scene;
  const select = useSelect();
  const [first, last] = [pieces[0] as Piece, pieces.at(-1) as Piece];
  const { start, end } = node ?? first;
  const kind = node?.kind ?? (kernel.geometry.isBaseline ? "hole" : "in-call");
  const isVma = kind === "vma";
  const inset = isVma && pieces.some((piece) => piece.free ?? piece.taken) ? 3 : 0;
  const box = {
    x: first.x + 1 + inset,
    y: 2 + inset,
    width: last.x + last.width - first.x - 2 - 2 * inset,
    height: height - 3 - 2 * inset,
  };
  const covered = (piece: Piece) => piece.vma ?? (kind === "free" && piece.taken);
  const stage = isVma
    ? box
    : pieces.filter((piece) => !covered(piece)).sort((a, b) => b.width - a.width)[0];
  const names = namesOf(scene, node, kind);
  const size = formatSize(end - start);
  const facts = node && isVma ? [`${size} ${formatProt(node.prot)}`, size] : [size];
  const room = Math.floor(((stage?.width ?? 0) - 6) / LETTER);
  const description = `${names[0]}, ${facts[0]} at ${formatAddress(start)}`;
  return (
    <g
      className={classes(
        "block",
        kind,
        node && isVma && wantsHugePages(node) && "huge",
        node && kernel.geometry.isBaseline && marks.searched.has(node.key) && "searched",
        node && marks.has("node", node.key) && "changed",
        (isVma || kind === "taken") && contains({ start, end }, place.address) && "selected",
      )}
      {...pressable(description, () => select.address(start))}
    >
      <title>{description}</title>
      <rect {...box} rx={5} />
      {stage && (
        <>
          <text className="top" x={stage.x + stage.width / 2} y={height / 2 - 6}>
            {fitting(names, room)}
          </text>
          <text className="bottom" x={stage.x + stage.width / 2} y={height / 2 + 7}>
            {fitting(facts, room)}
          </text>
          {end - start >= LONG && stage.width > 110 && (
            <path
              className="fold"
              d={`M${stage.x + stage.width - 18},${height / 2 - 8}l-4,5l4,6l-4,5m9,-16l-4,5l4,6l-4,5`}
            />
          )}
        </>
      )}
    </g>
  );
}
