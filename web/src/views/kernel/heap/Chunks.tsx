import { range } from "d3-array";
import { chunkAddress, chunksPerPage, type HeapPage, usedChunks } from "../../../kernel/heap";
import { layoutChunks } from "../../../layout/chunks";
import type { Scene } from "../../../store/scene";
import { clip, formatAddress, formatSize, formatWord } from "../../../text/format";
import { type Box, centreOf, grow } from "../../../widgets/Canvas";
import { classes, pressable } from "../../../widgets/controls";
import type { Size } from "../../../widgets/Sized";
import { useSelect } from "../selecting";

const LETTER = 6.4;
/** In a lower chunk, a name of the usual size would touch the outline. */
const LOW = 14;

const outline = ({ x, y, width, height }: Box) => `M${x},${y}h${width}v${height}h${-width}z`;

function Chunk(props: { scene: Scene; page: HeapPage; index: number; isUsed: boolean; box: Box }) {
  const { scene, page, index, isUsed, box } = props;
  const { kernel, marks, place } = scene;
  const select = useSelect();
  const address = chunkAddress(page, index);
  const name = isUsed ? scene.label(address) : null;
  const word = kernel.table.get("word.value", address - kernel.geometry.linearBase);
  const holds = word ? `holds ${formatWord(word)}` : null;
  const room = Math.floor((box.width - 2) / LETTER);
  const { x, y } = centreOf(box);
  const detail =
    box.height >= 30 &&
    [holds, `+${index * page.chunkSize}`].find((text) => text && text.length <= room);
  const size = formatSize(BigInt(page.chunkSize));
  const description = `${name ?? (isUsed ? "A used chunk" : "A free chunk")}, ${size} at ${formatAddress(address)}`;
  const isInHand = address <= place.address && place.address < address + BigInt(page.chunkSize);
  return (
    <g
      className={classes(
        "chunk",
        isUsed && "used",
        box.height < LOW && "low",
        isInHand && "selected",
        marks.has("address", address) && "changed",
      )}
      data-chunk={index}
      {...pressable(description, () => select.address(address))}
      tabIndex={name ? 0 : -1}
    >
      <title>{holds ? `${description}, ${holds}` : description}</title>
      <rect {...box} rx={3} />
      {name && box.height >= 9 && (
        <text className="top" x={x} y={detail ? y - 6 : y}>
          {room < 2 ? name.charAt(0) : clip(name, room)}
        </text>
      )}
      {detail && (
        <text className="bottom" x={x} y={name ? y + 8 : y}>
          {detail}
        </text>
      )}
    </g>
  );
}

interface ChunksProps {
  scene: Scene;
  chunkSize: number;
  /** Without one, only the way in which a page would be cut is drawn. */
  page: HeapPage | undefined;
  size: Size;
}

export function Chunks({ scene, chunkSize, page, size }: ChunksProps) {
  const count = chunksPerPage(chunkSize);
  const grid = layoutChunks(count, grow({ x: 0, y: 0, ...size }, -2));
  const boxOf = (index: number) => grow(grid.cell(index), -1);
  const used = new Set(page ? usedChunks(scene.kernel, page) : []);
  const inHand = page ? Math.floor(Number(scene.place.address - page.start) / chunkSize) : -1;
  // The free chunks are one shape, and the chunk in hand comes last, so that its outline shows.
  const drawn = [...used]
    .filter((index) => index !== inHand)
    .concat(inHand >= 0 && inHand < count ? inHand : []);
  return (
    <>
      <path
        className={classes("free-chunks", !page && "unmade")}
        d={range(count).map(boxOf).map(outline).join("")}
      />
      {page &&
        drawn.map((index) => (
          <Chunk
            key={index}
            {...{ scene, page, index }}
            isUsed={used.has(index)}
            box={boxOf(index)}
          />
        ))}
    </>
  );
}
