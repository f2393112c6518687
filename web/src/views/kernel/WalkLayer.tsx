import { TriangleAlert } from "lucide-react";
import { frameNumber, frameUse } from "../../kernel/frames";
import { holdersOf, readLock, TABLES_LOCK } from "../../kernel/locks";
import {
  canonical,
  type Entry,
  hasFlag,
  indexAt,
  isKernelAddress,
  LEVEL_NAMES,
  levelShift,
  walk as walkTo,
} from "../../kernel/paging";
import type { StaleAccess } from "../../kernel/stale";
import { setWalk, useArrangement } from "../../store/arrangement";
import type { Scene } from "../../store/scene";
import { select } from "../../store/store";
import { formatAddress, formatBytes, formatWord, hex } from "../../text/format";
import type { TermName } from "../../text/glossary";
import { absence, entryFlags } from "../../text/values";
import { type Choice, classes, Segmented } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { part } from "../../wire/schema";
import { Layer } from "./Layer";
import { LockState } from "./LockState";
import { TableTree } from "./TableTree";
import { Tlbs } from "./Tlbs";

const MODES: Choice<"walk" | "table">[] = [
  { value: "walk", text: "Walk", about: "The four entries that translate this address" },
  { value: "table", text: "Whole table", about: "Unfold the whole page table as a tree" },
];

function Flags({ scene, entry }: { scene: Scene; entry: Entry }) {
  const marks = scene.kernel.table.get("pte.marks", entry.key);
  const observed = Object.entries({ accessed: "A", dirty: "D" })
    .filter(([name]) => part("pte.marks", name, marks))
    .map(([, letter]) => letter);
  const why = absence(entry.value);
  return (
    <span className="entry-flags">
      {(why ? [why] : [...entryFlags(entry.value), ...observed]).map((flag) => (
        <Term key={flag} name={flag as TermName} />
      ))}
    </span>
  );
}

function Level({ scene, level }: { scene: Scene; level: number }) {
  const { address, walk } = scene.place;
  const entry = walk.entries.find((each) => each.level === level);
  const missing = walk.isOsvs ? "OSv’s table" : walk.leaf ? "joins the offset" : "no table";
  const index = indexAt(address, level);
  const frame = entry?.frame ?? null;
  const state = !entry
    ? classes("unreached", walk.leaf?.present && "passed")
    : entry.present
      ? "present"
      : "absent";
  return (
    <li
      className={classes("level", state, entry && scene.marks.has("entry", entry.key) && "changed")}
      data-level={level}
    >
      <code className="bits">{index.toString(2).padStart(9, "0")}</code>
      <div className="card">
        <div className="card-head">
          <Term name={LEVEL_NAMES[level] as TermName} />
          <code>[{index}]</code>
        </div>
        {entry && frame !== null ? (
          <>
            <button
              type="button"
              className="frame-link"
              title={`The entry holds ${hex(entry.value)}`}
              onClick={() => select({ kind: "frame", value: frame })}
            >
              {formatAddress(frame)}
            </button>
            <Flags scene={scene} entry={entry} />
            {entry.isLeaf && hasFlag(entry.value, "by_hand") && (
              <span className="card-tag">
                <Term name="by hand" />
              </span>
            )}
          </>
        ) : (
          <span className="nothing">{entry ? "empty entry" : missing}</span>
        )}
      </div>
    </li>
  );
}

function Target({ scene }: { scene: Scene }) {
  const { address, walk, vma } = scene.place;
  const physical = walk.leaf?.present || walk.isOsvs ? walk.physical : null;
  const pageSize = 1n << levelShift(walk.leaf?.level ?? 1);
  const offset = address % pageSize;
  const isHuge = (walk.leaf?.level ?? 1) > 1;
  const use = physical === null ? null : frameUse(scene.kernel, frameNumber(physical));
  const isKnown =
    !isKernelAddress(scene.kernel, address) || use === "heap" || use === "lent" || use === "data";
  const word = physical === null ? 0n : scene.kernel.table.get("word.value", physical & -8n);
  const isRecorded = word !== 0n || !scene.kernel.geometry.hasProgram;
  const bytes = Array.from({ length: 8 }, (_, i) =>
    ((word >> BigInt(8 * i)) & 255n).toString(16).padStart(2, "0"),
  );
  const whyNot =
    canonical(address) !== address
      ? "not a canonical address"
      : vma
        ? "an access would fault"
        : walk.isOsvs
          ? "an address of OSv’s"
          : "not mapped";
  return (
    <li
      className={classes(
        "level target",
        physical === null ? "unreached" : "present",
        physical !== null && scene.marks.has("frame", physical & -8n) && "changed",
      )}
    >
      <code className="bits">{(offset & 0xfffn).toString(2).padStart(12, "0")}</code>
      <div className="card">
        <div className="card-head">
          <span>
            <Term name={isHuge ? (walk.leaf?.level === 2 ? "huge page" : "linear map") : "frame"}>
              {isHuge ? formatBytes(pageSize) : "Frame"}
            </Term>{" "}
            + <Term name="offset" />
          </span>
          {physical !== null && isKnown && isRecorded && (
            <code>{formatWord(word).length < 8 && `= ${formatWord(word)}`}</code>
          )}
        </div>
        {physical === null ? (
          <span className="nothing">{whyNot}</span>
        ) : (
          <>
            <code data-testid="physical">
              {formatAddress(physical - offset)} + {hex(offset)}
            </code>
            <code
              className="bytes"
              data-testid="bytes"
              title={`The 8 bytes at ${formatAddress(physical & -8n)}`}
            >
              {!isKnown
                ? "the kernel’s own bytes"
                : isRecorded
                  ? bytes.join(" ")
                  : "bytes not recorded"}
            </code>
          </>
        )}
      </div>
    </li>
  );
}

function Contradiction({ scene, access }: { scene: Scene; access: StaleAccess }) {
  const { core, address, frame } = access;
  const { leaf } = walkTo(scene.kernel, address);
  return (
    <p className="stale-access" data-testid="stale-access">
      <TriangleAlert aria-hidden />
      <span>
        The table says “{leaf?.present ? "read only" : "not present"}”, yet core {core} reached{" "}
        {frame === null ? "memory" : `frame ${formatAddress(frame)}`} by a{" "}
        <Term name="stale translation" />.
      </span>
    </p>
  );
}

export function WalkLayer({ scene }: { scene: Scene }) {
  const mode = useArrangement(({ walk }) => walk);
  const { address } = scene.place;
  const name = scene.label(address);
  const lock = readLock(scene.kernel, TABLES_LOCK);
  const isLocked = holdersOf(lock).length > 0;
  return (
    <Layer
      name="walk"
      className={classes(
        mode === "table" && "unfolded",
        scene.staleAccess !== null && "contradicted",
      )}
      title={<Term name="page table">Page table</Term>}
      summary={
        <>
          the walk for {name && !isLocked && <code>{name} = </code>}
          <code data-testid="walk-address">{formatAddress(address)}</code>
        </>
      }
      tools={
        <>
          {isLocked && (
            <span className="tables-lock">
              <Term name="pt_high_mutex" /> <LockState lock={lock} brief />
            </span>
          )}
          <Segmented label="Show" choices={MODES} value={mode} onChange={setWalk} />
        </>
      }
    >
      {mode === "table" ? (
        <TableTree scene={scene} />
      ) : (
        <ol className="walk">
          {[4, 3, 2, 1].map((level) => (
            <Level key={level} scene={scene} level={level} />
          ))}
          <Target scene={scene} />
        </ol>
      )}
      {scene.staleAccess && <Contradiction scene={scene} access={scene.staleAccess} />}
      <Tlbs scene={scene} />
    </Layer>
  );
}
