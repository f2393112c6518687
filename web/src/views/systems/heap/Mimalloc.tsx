// mimalloc from the top down: its segments, one segment's pages, and one page's blocks and lists.

import { contains } from "../../../kernel/kernel";
import { type Block, heldIn } from "../../../kernel/systems/blocks";
import {
  MI_LISTS,
  type MiList,
  type MiPage,
  miList,
  pagesOf,
  type Segment,
  segmentsOf,
} from "../../../kernel/systems/mimalloc";
import { windowAround } from "../../../layout/cells";
import type { Scene } from "../../../store/scene";
import { formatCount, formatSize, plural } from "../../../text/format";
import { heapOffset } from "../../../text/systems";
import { CoreBadge, classes } from "../../../widgets/controls";
import { Term } from "../../../widgets/Tip";
import { useSelect } from "../../kernel/selecting";
import { Cells } from "../Cells";
import { Legend } from "../Legend";
import { BLOCK_TONES, TONES, type Tone, toned } from "../tones";
import { hasChanged } from "../touched";
import { Chain } from "./Chain";
import { describeBlock, isTouched, nameOfBlock } from "./looks";

const MOST_CHIPS = 6;
const MOST_IN_CHAIN = 5;
const LISTS: Record<MiList, { name: string; about: string; tone: Tone }> = {
  free: { name: "free", about: "malloc pops here", tone: TONES.data },
  local_free: { name: "local-free", about: "the owner’s frees", tone: TONES.old },
  thread_free: { name: "thread-free", about: "other cores’ frees", tone: TONES.sharedAgeing },
};
const LEGEND = {
  "in use": TONES.used,
  ...Object.fromEntries(Object.values(LISTS).map(({ name, tone }) => [name, tone])),
};

/** Some neighbours of the shown one, and buttons that lead on to the others. */
function Chips<T extends { start: bigint }>(props: {
  all: T[];
  shown: T | undefined;
  chip(each: T): React.ReactNode;
  isMarked(each: T): boolean;
}) {
  const { all, shown, chip, isMarked } = props;
  const select = useSelect();
  const [first, end] = windowAround(all.length, shown ? all.indexOf(shown) : 0, MOST_CHIPS);
  const more = (count: number, next: number) =>
    count > 0 && (
      <button
        type="button"
        className="more-blocks"
        onClick={() => select.address((all[next] as T).start)}
      >
        +{count}
      </button>
    );
  return (
    <>
      {more(first, first - 1)}
      {all.slice(first, end).map((each) => (
        <button
          key={each.start}
          type="button"
          className={classes("chip", each === shown && "selected", isMarked(each) && "changed")}
          {...toned(TONES.records)}
          onClick={() => select.address(each.start)}
        >
          {chip(each)}
        </button>
      ))}
      {more(all.length - end, end)}
    </>
  );
}

function Page({ scene, page }: { scene: Scene; page: MiPage }) {
  const { kernel, place } = scene;
  const select = useSelect();
  const { blockSize } = page;
  const lists = MI_LISTS.map((list) => [list, miList(kernel, page, list)] as const);
  const listed = new Map(lists.flatMap(([list, starts]) => starts.map((start) => [start, list])));
  function blockAt(index: number): Block & { list?: MiList } {
    const start = page.start + BigInt(index) * blockSize;
    const [range, list] = [{ start, end: start + blockSize }, listed.get(start)];
    return { ...range, list, kind: list ? "free" : heldIn(kernel, range) ? "used" : "busy" };
  }
  const inHand = contains(page, place.address)
    ? Number((place.address - page.start) / blockSize)
    : null;
  return (
    <>
      <Cells
        key={page.key}
        heading={
          <>
            Blocks of {formatSize(blockSize)}{" "}
            <span className="muted">
              {formatCount(page.cut)} of {formatCount(page.capacity)} are cut
            </span>
          </>
        }
        legend={<Legend tones={LEGEND} />}
        label="The page’s blocks"
        count={Math.min(page.cut, page.capacity)}
        current={inHand}
        cellAt={(index) => {
          const block = blockAt(index);
          const tone = block.list ? LISTS[block.list].tone : BLOCK_TONES[block.kind];
          const name = block.list?.replace("_free", "") ?? nameOfBlock(scene, block);
          return { tone, title: name, lines: [heapOffset(kernel, block.start)] };
        }}
        isMarked={(index) => isTouched(scene, blockAt(index))}
        describe={(index) => {
          const block = blockAt(index);
          const where = block.list ? `, in the ${LISTS[block.list].name} list` : "";
          return describeBlock(scene, block) + where;
        }}
        onPick={(index) => select.address(blockAt(index).start)}
      />
      <dl className="block-lists">
        {lists.map(([list, starts]) => (
          <div key={list} data-list={list}>
            <dt className={classes(hasChanged(scene, `mi_page.${list}`) && "changed")}>
              <b>{LISTS[list].name}</b> {LISTS[list].about}
            </dt>
            <dd>
              <Chain
                scene={scene}
                blocks={starts.map((start) => ({ kind: "free", start, end: start + blockSize }))}
                most={MOST_IN_CHAIN}
                tone={LISTS[list].tone}
                withoutSizes
              />
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}

export function Mimalloc({ scene }: { scene: Scene }) {
  const { kernel, marks, place } = scene;
  const segments = segmentsOf(kernel);
  const segment = segments.find((each) => contains(each, place.address)) ?? segments[0];
  if (!segment)
    return (
      <p className="empty">
        mimalloc has no <Term name="segment" /> yet. A core takes one for its first malloc.
      </p>
    );
  const pages = pagesOf(kernel, segment);
  const page = pages.find((each) => contains(each, place.address)) ?? pages[0];
  const contentsOf = (each: Segment) =>
    each.large
      ? `one block of ${formatSize(each.large)}`
      : plural(pagesOf(kernel, each).length, "page");
  return (
    <>
      <div className="chip-row">
        <h3>
          <Term name="segment">Segments</Term>
        </h3>
        <Chips
          all={segments}
          shown={segment}
          isMarked={({ start }) => marks.has("address", start)}
          chip={(each) => (
            <>
              <CoreBadge core={each.owner} /> {contentsOf(each)}
            </>
          )}
        />
      </div>
      {page ? (
        <>
          <div className="chip-row">
            <h3>Pages</h3>
            <Chips
              all={pages}
              shown={page}
              isMarked={({ key }) => marks.has("address", key)}
              chip={({ blockSize, used }) => (
                <>
                  <b>{formatSize(blockSize)}</b> {formatCount(used)} used
                </>
              )}
            />
          </div>
          <Page scene={scene} page={page} />
        </>
      ) : (
        <p className="empty">
          {segment.large
            ? "A block of more than 8 KiB has its segment to itself, with no pages and no lists."
            : "This segment has no page yet."}
        </p>
      )}
    </>
  );
}
