// Starts calls on several cores without running any of them.

import { Plus, X } from "lucide-react";
import { type FormEvent, useState } from "react";
import { type Entry, startTogether } from "../../store/cores";
import { getPage, openDialog } from "../../store/store";
import { plural } from "../../text/format";
import { classes, coreClass, IconButton } from "../../widgets/controls";
import { Message } from "../../widgets/Message";
import { Modal } from "../../widgets/Modal";

/** The first core wants a run of superblocks, which another can take a part of. */
function suggestion(isFirst: boolean): string {
  return `mmap(NULL, ${isFirst ? "2G" : "4K"}, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)`;
}

/** The calls of the latest race, since it is often run again with a small change. */
let latest: Entry[] = [];

function idleCores(): number[] {
  const { config, held = [] } = getPage().status ?? {};
  return [...Array(config?.cores ?? 0).keys()].filter(
    (core) => !held.some((each) => each.core === core),
  );
}

function firstEntries(idle: number[]): Entry[] {
  if (latest.length > 0 && latest.every(({ core }) => idle.includes(core))) return latest;
  const missing = getPage().status?.held.length ? 1 : 2;
  return idle.slice(0, missing).map((core, index) => ({ core, text: suggestion(index === 0) }));
}

export function RaceDialog() {
  const idle = idleCores();
  const [entries, setEntries] = useState(() => firstEntries(idle));
  const [problem, setProblem] = useState<string | null>(null);
  const unused = idle.filter((core) => !entries.some((entry) => entry.core === core));
  const change = (entry: Entry, to: Partial<Entry>) =>
    setEntries(entries.map((each) => (each === entry ? { ...each, ...to } : each)));
  const add = (cores: number[]) =>
    setEntries([
      ...entries,
      ...cores.map((core) => ({ core, text: entries.at(-1)?.text ?? suggestion(false) })),
    ]);

  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    latest = entries;
    const outcome = await startTogether(entries);
    if (outcome.problem === null) return openDialog(null);
    const earlier = outcome.started > 1 ? "The calls before it have" : "The call before it has";
    const kept = outcome.started > 0 ? ` ${earlier} started.` : "";
    setProblem(`Core ${entries[outcome.started]?.core}: ${outcome.problem}${kept}`);
    setEntries(entries.slice(outcome.started));
  }

  return (
    <Modal
      wide
      title="Race calls on several cores"
      description="Each core gets its call and is held before the first step. Then you choose who moves, step by step."
    >
      <form className="race" onSubmit={submit}>
        <ul>
          {entries.map((entry, index) => (
            <li key={index}>
              <select
                className={classes("core-picker", coreClass(entry.core))}
                aria-label={`Core of call ${index + 1}`}
                value={entry.core}
                onChange={({ target }) => change(entry, { core: Number(target.value) })}
              >
                {idle
                  .filter((core) => core === entry.core || unused.includes(core))
                  .map((core) => (
                    <option key={core} value={core}>
                      core {core}
                    </option>
                  ))}
              </select>
              <input
                aria-label={`Call for core ${entry.core}`}
                required
                autoComplete="off"
                spellCheck={false}
                value={entry.text}
                onChange={({ target }) => change(entry, { text: target.value })}
              />
              <IconButton
                icon={X}
                className="quiet"
                label={`Leave out core ${entry.core}`}
                disabled={entries.length === 1}
                onClick={() => setEntries(entries.filter((each) => each !== entry))}
              />
            </li>
          ))}
        </ul>
        {idle.length === 0 && <p className="muted">Every core is in a call already.</p>}
        {problem && (
          <p className="failed" role="alert">
            <Message text={problem} />
          </p>
        )}
        <div className="actions">
          <IconButton
            icon={Plus}
            text="Add a core"
            label="Add a core"
            disabled={unused.length === 0}
            onClick={() => add(unused.slice(0, 1))}
          />
          {unused.length > 1 && (
            <button type="button" className="button" onClick={() => add(unused)}>
              Add all {unused.length}
            </button>
          )}
          <button type="submit" className="button primary" disabled={entries.length === 0}>
            Start {plural(entries.length, "call")}
          </button>
        </div>
      </form>
    </Modal>
  );
}
