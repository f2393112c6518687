// vmcache: each page's state word, the clock over the resident set, and the B+tree in the pages.

import { PAGE } from "../../kernel/paging";
import {
  pageAddress,
  pageCount,
  pageIn,
  pageInSlot,
  readPage,
  residentSlots,
  slotCount,
  type VmPage,
  vmcacheRange,
} from "../../kernel/systems/vmcache";
import type { Scene } from "../../store/scene";
import { capitalise, formatCores, formatCount, formatSize } from "../../text/format";
import { stateName } from "../../text/systems";
import { Term } from "../../widgets/Tip";
import { useSelect } from "../kernel/selecting";
import { BTree } from "./BTree";
import { Cells } from "./Cells";
import { Dial } from "./Dial";
import { Legend } from "./Legend";
import { STATE_TONES } from "./tones";
import { numbersNamed } from "./touched";

const sizeOf = ({ span }: VmPage) => formatSize(BigInt(span) * PAGE);

function describe(page: VmPage): string {
  const facts = [
    stateName(page),
    `version ${formatCount(page.version)}`,
    page.span > 1 && sizeOf(page),
    page.dirty && "dirty",
    page.holders.length > 0 && `fixed by ${formatCores(page.holders)}`,
  ];
  return `page ${page.id}: ${facts.filter(Boolean).join(", ")}`;
}

export function VmcacheView({ scene }: { scene: Scene }) {
  const { kernel, marks, moment, place } = scene;
  const { table } = kernel;
  const select = useSelect();
  const range = vmcacheRange(kernel);
  const inFocus = pageIn(range, place.address);
  const current = inFocus === null ? null : readPage(kernel, inFocus).id;
  const named = new Set(numbersNamed(moment.span, "page", "new"));
  const isMarked = (page: number) => named.has(page) || marks.has("vmcache_page", page);
  const pick = (page: number) => select.address(pageAddress(range, page));
  const count = (name: "used" | "pool" | "batch") => formatCount(table.get(`vmcache.${name}`));
  const hasTree = table.get("btree.fanout") !== 0n;
  return (
    <div className="system-body">
      <div className="system-column">
        {hasTree && <BTree scene={scene} current={current} isMarked={isMarked} onPick={pick} />}
        <Cells
          className="state-words"
          heading={<Term name="state word">State words</Term>}
          legend={<Legend tones={STATE_TONES} dirty />}
          label="vmcache’s pages"
          count={pageCount(range)}
          current={inFocus}
          cellAt={(id) => {
            const page = readPage(kernel, id);
            return {
              tone: STATE_TONES[page.state],
              title: page.span > 1 ? `${page.id} · ${sizeOf(page)}` : String(id),
              longTitle: `${page.id} v${page.version}`,
              lines: [stateName(page), `v${page.version}`],
              dirty: page.dirty,
              joined: page.id !== id,
              cores: page.holders,
            };
          }}
          isMarked={isMarked}
          describe={(id) => capitalise(describe(readPage(kernel, id)))}
          onPick={pick}
        />
      </div>
      <Dial
        heading={
          <>
            <Term name="resident set">Resident set</Term>{" "}
            <span className="muted">
              {count("used")} of {count("pool")}
            </span>
          </>
        }
        foot={`Batches of ${count("batch")}, on ${table.get("vmcache.on_exmap") ? "exmap" : "plain calls"}`}
        slots={slotCount(kernel)}
        hand={table.number("vmcache.hand")}
        current={current === null ? undefined : residentSlots(kernel).get(current)}
        slotAt={(slot) => {
          const id = pageInSlot(kernel, slot);
          if (id === null) return null;
          const page = readPage(kernel, id);
          const tone = STATE_TONES[page.state];
          return { tone, text: String(id), about: describe(page), onPick: () => pick(id) };
        }}
        isMarked={(slot) =>
          marks.has("vmcache_slot", slot) || isMarked(pageInSlot(kernel, slot) ?? -1)
        }
      />
    </div>
  );
}
