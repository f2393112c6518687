// The disk from the top down: its files, one file's pages, and the page cache.

import { useState } from "react";
import { contains } from "../../kernel/kernel";
import { PAGE } from "../../kernel/paging";
import { leafReader } from "../../kernel/systems/leaves";
import {
  addressesOf,
  bitsOf,
  blockAt,
  cachedPageIn,
  cachedPages,
  type DiskFile,
  endOf,
  fileOfBlock,
  filesOf,
  fileViews,
} from "../../kernel/systems/storage";
import { windowAround } from "../../layout/cells";
import type { Scene } from "../../store/scene";
import { formatSize, formatWord, plural, shortAddress } from "../../text/format";
import { unpackName } from "../../text/systems";
import { classes } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { part } from "../../wire/schema";
import { useSelect } from "../kernel/selecting";
import { Cells } from "./Cells";
import { Legend } from "./Legend";
import { CacheClock, CacheSlots, useSelectBlock } from "./PageCache";
import { TONES, toned } from "./tones";
import { frameText, numbersNamed } from "./touched";

const MOST_MAPPINGS = 3;
const LEGEND = { "on disk": TONES.absent, resident: TONES.data, "has a private copy": TONES.old };

const bytesOf = (blocks: number) => formatSize(BigInt(blocks) * PAGE);

function blockInFocus({ kernel, follows, place, moment }: Scene): number | null {
  const [named] = follows ? numbersNamed(moment.span, "block") : [];
  const cached = !follows && place.frameChosen ? cachedPageIn(kernel, place.frame) : undefined;
  return named ?? cached?.block ?? blockAt(kernel, place.address);
}

function Disk(props: { scene: Scene; shown?: DiskFile; onPick(file: DiskFile): void }) {
  const { kernel, marks } = props.scene;
  const files = filesOf(kernel);
  const last = files.at(-1);
  const unused = kernel.table.number("disk.blocks") - (last ? endOf(last) : 1);
  const failing = ["reads", "writes"].filter((what) =>
    part("disk.failing", what, kernel.table.get("disk.failing")),
  );
  return (
    <div className="chip-row disk">
      <h3>Disk</h3>
      <span
        className={classes("chip", marks.has("disk_block", 0) && "changed")}
        {...toned(TONES.records)}
      >
        file list
      </span>
      {files.map((file) => (
        <button
          key={file.descriptor}
          type="button"
          className={classes(
            "chip wide",
            file.descriptor === props.shown?.descriptor && "selected",
            marks.has("file", file.descriptor) && "changed",
          )}
          title={`Descriptor ${file.descriptor}: blocks ${file.firstBlock} to ${endOf(file) - 1}`}
          {...toned(TONES.shared)}
          onClick={() => props.onPick(file)}
        >
          <b>{unpackName(file.name)}</b> fd {file.descriptor} · {bytesOf(file.blocks)}
        </button>
      ))}
      {unused > 0 && (
        <span className="chip wide" {...toned(TONES.absent)}>
          {bytesOf(unused)} unused
        </span>
      )}
      {failing.length > 0 && <strong className="failed">fails {failing.join(" and ")}</strong>}
    </div>
  );
}

function Mappings({ scene, file }: { scene: Scene; file: DiskFile }) {
  const select = useSelect();
  const views = fileViews(scene.kernel).filter(({ descriptor }) => descriptor === file.descriptor);
  const current = views.findIndex((view) => contains(view, scene.place.address));
  const shown = views.slice(...windowAround(views.length, current, MOST_MAPPINGS));
  return (
    <div className="chip-row">
      <h3>Mapped</h3>
      {views.length === 0 && <span className="muted">nowhere</span>}
      {shown.map((view) => {
        const first = view.firstBlock - file.firstBlock;
        const last = first + Number((view.end - view.start) / PAGE) - 1;
        return (
          <button
            key={view.start}
            type="button"
            className={classes("chip", view === views[current] && "selected")}
            {...toned(view.kind === "private" ? TONES.old : TONES.data)}
            onClick={() => select.address(view.start)}
          >
            <b>{scene.label(view.start) ?? shortAddress(view.start)}</b> {view.kind} ·{" "}
            {last > first ? `pages ${first}–${last}` : `page ${first}`}
          </button>
        );
      })}
      {views.length > shown.length && (
        <span className="muted">and {views.length - shown.length} more</span>
      )}
    </div>
  );
}

function FilePages({ scene, file, block }: { scene: Scene; file: DiskFile; block: number | null }) {
  const { kernel, marks, moment } = scene;
  const { table } = kernel;
  const selectBlock = useSelectBlock(scene);
  const leafOf = leafReader(kernel);
  const named = new Set(numbersNamed(moment.span, "block"));
  const isCached = table.get("file.user", file.descriptor) === 0n;
  function read(page: number) {
    const at = file.firstBlock + page;
    const cached = cachedPages(kernel).get(at);
    const frames = addressesOf(kernel, at).flatMap((address) => leafOf(address)?.frame ?? []);
    return {
      frame: isCached ? cached?.frame : frames[0],
      copies: isCached ? frames.filter((frame) => frame !== cached?.frame).length : 0,
      dirty: cached && bitsOf(kernel, cached, leafOf).dirty,
      onDisk: formatWord(table.get("disk_block.first_word", at)),
      writes: table.number("disk_block.writes", at),
    };
  }
  const isInFile = block !== null && block >= file.firstBlock && block < endOf(file);
  return (
    <Cells
      key={file.descriptor}
      className="file-pages"
      heading={<>Pages of {unpackName(file.name)}</>}
      legend={<Legend tones={LEGEND} dirty />}
      label="The file’s pages"
      count={file.blocks}
      current={isInFile ? block - file.firstBlock : null}
      cellAt={(page) => {
        const { frame, copies, dirty, onDisk } = read(page);
        const inFrame = frame && [`RAM ${formatWord(table.get("word.value", frame))}`];
        const tone = copies > 0 ? TONES.old : frame ? TONES.data : TONES.absent;
        return { tone, title: String(page), lines: [...(inFrame || []), `disk ${onDisk}`], dirty };
      }}
      isMarked={(page) =>
        named.has(file.firstBlock + page) || marks.has("disk_block", file.firstBlock + page)
      }
      describe={(page) => {
        const { frame, copies, dirty, onDisk, writes } = read(page);
        const parts = [
          frame ? `in frame ${frameText(frame)}${dirty ? ", dirty" : ""}` : "not resident",
          copies > 0 && plural(copies, "private copy", "private copies"),
          `block ${file.firstBlock + page} begins with ${onDisk}, after ${plural(writes, "write")}`,
        ];
        return `Page ${page}: ${parts.filter(Boolean).join("; ")}`;
      }}
      onPick={(page) => selectBlock(file.firstBlock + page)}
    />
  );
}

export function FilesView({ scene }: { scene: Scene }) {
  const { kernel } = scene;
  const block = blockInFocus(scene);
  const inFocus = block === null ? undefined : fileOfBlock(kernel, block)?.descriptor;
  const [choice, setChoice] = useState({ descriptor: inFocus, inFocus });
  if (choice.inFocus !== inFocus) setChoice({ descriptor: inFocus ?? choice.descriptor, inFocus });
  const files = filesOf(kernel);
  const file = files.find(({ descriptor }) => descriptor === choice.descriptor) ?? files.at(-1);
  const usesCache =
    cachedPages(kernel).size > 0 || !kernel.table.get("file.user", file?.descriptor);
  return (
    <div className="system-body">
      <div className="system-column">
        <Disk
          scene={scene}
          shown={file}
          onPick={({ descriptor }) => setChoice({ descriptor, inFocus })}
        />
        {file ? (
          <>
            <Mappings scene={scene} file={file} />
            <FilePages scene={scene} file={file} block={block} />
            {usesCache && <CacheSlots scene={scene} block={block} />}
          </>
        ) : (
          <p className="empty">
            No file yet. <code>fd = open("data", 64K)</code> makes one, and mmap shows it through
            the <Term name="page cache" />.
          </p>
        )}
      </div>
      {file && usesCache && <CacheClock scene={scene} block={block} />}
    </div>
  );
}
