// Searches the schedules of this machine's program for one that fails.

import { type FormEvent, useState } from "react";
import type { Exploration, Finding, Status } from "../../api/types";
import { openFinding } from "../../store/branches";
import { startExploring, stopExploring } from "../../store/exploration";
import { usePage } from "../../store/store";
import { capitalise, plural } from "../../text/format";
import { CoreBadge } from "../../widgets/controls";
import { Modal } from "../../widgets/Modal";
import { coverageOf, describeMove, progressOf, verdictOf } from "./wording";

const DEFAULT_BOUND = 2;
const MOST_NOTES = 3;
const BOUNDS = [0, 1, 2, 3, 4];
const DEFAULT_MOST_SCHEDULES = 100_000;

function Schedule({ finding }: { finding: Finding }) {
  return (
    <>
      <h3>The schedule, with {plural(finding.preemptions, "preemption")}</h3>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <ol className="schedule" tabIndex={0} aria-label="The failing schedule">
        {finding.schedule.map((move, index) => (
          <li key={index}>
            <CoreBadge core={move.core} />
            <span>
              <code>{move.call}</code>
              <span>{describeMove(move)}</span>
            </span>
          </li>
        ))}
      </ol>
    </>
  );
}

function Outcome({ exploration }: { exploration: Exploration }) {
  const { running, failure, complete, overlaps, notes, tried, queued } = exploration;
  if (running) {
    return (
      <div className="verdict">
        <h3>Searching…</h3>
        <p>{progressOf(exploration)}</p>
        <progress aria-label="Schedules tried" max={tried + queued || 1} value={tried} />
      </div>
    );
  }
  return (
    <>
      <div
        className={`verdict ${failure ? "bad" : complete && overlaps ? "good" : ""}`}
        role="status"
      >
        <h3>{verdictOf(exploration)}</h3>
        {failure && <p>{capitalise(failure.text)}</p>}
        <p className="muted">{coverageOf(exploration)}</p>
      </div>
      {notes.slice(0, MOST_NOTES).map((note) => (
        <p key={`${note.line} ${note.core} ${note.problem}`} className="muted">
          In {plural(note.schedules, "schedule")}, <code>{note.do}</code> on line {note.line} did
          not meet its expectation: {note.problem}
        </p>
      ))}
      {failure && (
        <>
          {failure.schedule.length > 0 ? (
            <Schedule finding={failure} />
          ) : (
            <p>No calls overlap, so it fails in the order in which it is written.</p>
          )}
          <div className="actions">
            <button type="button" className="button primary" onClick={openFinding}>
              Open this schedule
            </button>
          </div>
        </>
      )}
    </>
  );
}

function subjectOf({ program }: Status): string {
  const raced = "the calls that you have raced";
  return program ? `${raced}, or else “${program.title ?? "this scenario"}”,` : raced;
}

export function ExploreDialog() {
  const status = usePage((page) => page.status);
  const [problem, setProblem] = useState<string | null>(null);
  if (!status) return null;
  const { exploration } = status;
  const running = exploration?.running ?? false;

  async function submit(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (running) return stopExploring();
    const form = new FormData(event.currentTarget);
    setProblem(await startExploring(Number(form.get("bound")), Number(form.get("most"))));
  }

  return (
    <Modal
      wide
      title="Explore the interleavings"
      description={`Runs ${subjectOf(status)} in one order after another on a second real kernel, and looks for an order that fails. A preemption is a switch away from a core that could have gone on; orders with the fewest come first.`}
    >
      <form className="bounds" onSubmit={submit}>
        <label>
          Preemptions, at most
          <select
            name="bound"
            disabled={running}
            defaultValue={exploration?.bound ?? DEFAULT_BOUND}
          >
            {BOUNDS.map((bound) => (
              <option key={bound}>{bound}</option>
            ))}
          </select>
        </label>
        <label>
          Schedules, at most
          <input
            name="most"
            type="number"
            min={1}
            required
            disabled={running}
            defaultValue={DEFAULT_MOST_SCHEDULES}
          />
        </label>
        <button type="submit" className={exploration ? "button" : "button primary"}>
          {running ? "Stop" : exploration ? "Search again" : "Search"}
        </button>
      </form>
      {problem ? (
        <p className="failed" role="alert">
          {problem}
        </p>
      ) : (
        exploration && <Outcome exploration={exploration} />
      )}
    </Modal>
  );
}
