// The page cache's resident pages: as a queue for FIFO, and else by slot, with a clock for clock.

import { max } from "d3-array";
import { frameNumber } from "../../kernel/frames";
import { leafReader } from "../../kernel/systems/leaves";
import {
  addressesOf,
  bitsOf,
  type CachedPage,
  cachedPages,
  fileOfBlock,
} from "../../kernel/systems/storage";
import type { Scene } from "../../store/scene";
import { capitalise, formatCount } from "../../text/format";
import { blockName } from "../../text/systems";
import { Term } from "../../widgets/Tip";
import { nameOf } from "../../wire/schema";
import { useSelect } from "../kernel/selecting";
import { Cells } from "./Cells";
import { Dial } from "./Dial";
import { Legend } from "./Legend";
import { TONES } from "./tones";
import { frameText, numbersNamed } from "./touched";

/** Of a large cache, the empty slots beyond these are left out. */
const LEAST_SLOTS = 8;
const LEGEND = { accessed: TONES.data, "not accessed": TONES.ageing };

interface CacheProps {
  scene: Scene;
  block: number | null;
}

/** A block that no mapping shows is selected by its frame. */
export function useSelectBlock({ kernel }: Scene) {
  const select = useSelect();
  return (block: number) => {
    const [address] = addressesOf(kernel, block);
    const cached = cachedPages(kernel).get(block);
    if (address !== undefined) select.address(address);
    else if (cached) select.frame(frameNumber(cached.frame));
  };
}

function readCache({ kernel, marks, moment }: Scene) {
  const { table } = kernel;
  const pages = [...cachedPages(kernel).values()];
  const leafOf = leafReader(kernel);
  const named = new Set(numbersNamed(moment.span, "block"));
  return {
    pages,
    bySlot: new Map(pages.map((page) => [page.slot, page])),
    policy: nameOf("page_cache.policy", table.get("page_cache.policy")),
    limit: table.number("page_cache.limit"),
    hand: table.number("page_cache.hand"),
    isMarked: (page?: CachedPage) =>
      page !== undefined && (named.has(page.block) || marks.has("cached_page", page.slot)),
    looksOf(page: CachedPage) {
      const { accessed, dirty } = bitsOf(kernel, page, leafOf);
      const file = fileOfBlock(kernel, page.block);
      const bits = `${accessed ? "accessed" : "not accessed"}, ${dirty ? "dirty" : "clean"}`;
      return {
        tone: accessed ? TONES.data : TONES.ageing,
        title: String(page.block - (file?.firstBlock ?? 0)),
        lines: [`block ${page.block}`, frameText(page.frame)],
        dirty,
        about: `${blockName(kernel, page.block)}, block ${page.block}, in frame ${frameText(page.frame)}, ${bits}`,
      };
    },
  };
}

function Order({ policy }: { policy: string }) {
  if (policy === "clock") return "by slot";
  if (policy === "app") return "by slot; app_evict chooses";
  return (
    <>
      <Term name="FIFO" />, oldest first
    </>
  );
}

export function CacheSlots({ scene, block }: CacheProps) {
  const selectBlock = useSelectBlock(scene);
  const { pages, bySlot, policy, limit, hand, isMarked, looksOf } = readCache(scene);
  const isQueue = policy === "fifo";
  const pageAt = (index: number) => (isQueue ? pages[index] : bySlot.get(index));
  const reached = isQueue ? pages.length : (max(bySlot.keys()) ?? 0) + 1;
  const current = pages.find((page) => page.block === block);
  const pointedAt = { fifo: pages.length === limit ? 0 : -1, clock: hand }[policy];
  return (
    <Cells
      className="cache-slots"
      heading={
        <>
          <Term name="page cache">Page cache</Term>{" "}
          <span className="muted">
            {formatCount(pages.length)} of {formatCount(limit)} frames, <Order policy={policy} />
          </span>
        </>
      }
      legend={<Legend tones={LEGEND} />}
      label="The page cache"
      count={Math.min(limit, Math.max(reached + 1, LEAST_SLOTS))}
      current={current ? (isQueue ? pages.indexOf(current) : current.slot) : null}
      cellAt={(index) => {
        const page = pageAt(index);
        const looks = page ? looksOf(page) : { tone: TONES.absent, title: "", lines: ["empty"] };
        return { ...looks, pointed: index === pointedAt };
      }}
      isMarked={(index) => isMarked(pageAt(index))}
      describe={(index) => {
        const page = pageAt(index);
        return page ? capitalise(looksOf(page).about) : "Empty";
      }}
      onPick={(index) => {
        const page = pageAt(index);
        if (page) selectBlock(page.block);
      }}
    />
  );
}

export function CacheClock({ scene, block }: CacheProps) {
  const selectBlock = useSelectBlock(scene);
  const { pages, bySlot, policy, limit, hand, isMarked, looksOf } = readCache(scene);
  if (policy !== "clock" || limit === 0) return null;
  return (
    <Dial
      heading={<Term name="clock">Clock</Term>}
      foot={`The hand is at slot ${formatCount(hand)}`}
      slots={limit}
      hand={hand}
      current={pages.find((page) => page.block === block)?.slot}
      slotAt={(slot) => {
        const page = bySlot.get(slot);
        if (!page) return null;
        const { tone, title, about } = looksOf(page);
        return { tone, text: title, about, onPick: () => selectBlock(page.block) };
      }}
      isMarked={(slot) => isMarked(bySlot.get(slot))}
    />
  );
}
