import { useState } from "react";
import { canonical, type Entry, indexAt, LEVEL_NAMES, pageOf } from "../../kernel/paging";
import type { Scene } from "../../store/scene";
import { select } from "../../store/store";
import { formatAddress, formatWord, hex } from "../../text/format";
import type { TermName } from "../../text/glossary";
import { absence, entryFlags } from "../../text/values";
import { type Choice, classes, Segmented } from "../../widgets/controls";
import { Term } from "../../widgets/Tip";
import { part } from "../../wire/schema";
import { Layer } from "./Layer";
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
  const index = indexAt(address, level);
  const frame = entry?.frame ?? null;
  const state = !entry ? "unreached" : entry.present ? "present" : "absent";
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
          </>
        ) : (
          <span className="nothing">
            {entry ? "empty entry" : walk.leaf ? "not needed" : "no table"}
          </span>
        )}
      </div>
    </li>
  );
}

function Target({ scene }: { scene: Scene }) {
  const { address, walk, vma } = scene.place;
  const physical = walk.leaf?.present ? walk.physical : null;
  const offset = address - pageOf(address);
  const word = physical === null ? 0n : scene.kernel.table.get("word.value", physical & -8n);
  const bytes = Array.from({ length: 8 }, (_, i) =>
    ((word >> BigInt(8 * i)) & 255n).toString(16).padStart(2, "0"),
  );
  const whyNot =
    canonical(address) !== address
      ? "not a canonical address"
      : vma
        ? "an access would fault"
        : "not mapped";
  return (
    <li
      className={classes(
        "level target",
        physical === null ? "unreached" : "present",
        physical !== null && scene.marks.has("frame", physical & -8n) && "changed",
      )}
    >
      <code className="bits">{offset.toString(2).padStart(12, "0")}</code>
      <div className="card">
        <div className="card-head">
          <span>
            <Term name="frame">Frame</Term> + <Term name="offset" />
          </span>
          {physical !== null && vma && (
            <code>{formatWord(word).length < 8 && `= ${formatWord(word)}`}</code>
          )}
        </div>
        {physical === null ? (
          <span className="nothing">{whyNot}</span>
        ) : (
          <>
            <code data-testid="physical">
              {formatAddress(pageOf(physical))} + {hex(offset)}
            </code>
            <code
              className="bytes"
              data-testid="bytes"
              title={`The 8 bytes at ${formatAddress(physical & -8n)}`}
            >
              {vma ? bytes.join(" ") : "the kernel’s own bytes"}
            </code>
          </>
        )}
      </div>
    </li>
  );
}

export function WalkLayer({ scene }: { scene: Scene }) {
  const [mode, setMode] = useState<"walk" | "table">("walk");
  const { address } = scene.place;
  const name = scene.label(address);
  return (
    <Layer
      name="walk"
      className={mode === "table" && "unfolded"}
      title={<Term name="page table">Page table</Term>}
      summary={
        <>
          the walk for {name && <code>{name} = </code>}
          <code data-testid="walk-address">{formatAddress(address)}</code>
        </>
      }
      tools={<Segmented label="Show" choices={MODES} value={mode} onChange={setMode} />}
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
      <Tlbs scene={scene} />
    </Layer>
  );
}
