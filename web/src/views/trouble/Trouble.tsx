// What has gone wrong inside the machine, where it happened, and the way back.

import { Bug, Undo2 } from "lucide-react";
import { useState } from "react";
import type { Failure, Hazard, Status } from "../../api/types";
import { closeBench } from "../../store/bench";
import { branchAt } from "../../store/branches";
import { useCheck } from "../../store/checks";
import { openGdb } from "../../store/debugging";
import { newMachine } from "../../store/machines";
import { seek } from "../../store/navigation";
import { getPage, redraw, usePage } from "../../store/store";
import { capitalise, formatCores, formatCount } from "../../text/format";
import { Banner } from "../shell/Banner";
import { Cycle } from "./Cycle";

const MOST_LISTED = 20;
/** The server ends a failure's message with what the buttons here offer. */
const ADVICE = / Continue from an earlier step.*/;

function showStep(position: number): void {
  redraw({
    view: "kernel",
    detail: "atomic" === getPage().detail ? "atomic" : "step",
    tool: null,
    selection: null,
  });
  void seek(position);
}

/** The source has its place behind the workbench. */
function showLine(position: number): void {
  closeBench();
  showStep(position);
}

function Rewind({ step }: { step: number | null }) {
  if (step === null) return null;
  return (
    <button
      type="button"
      className="button primary"
      title="The last good step. This machine is kept as a branch."
      onClick={() => branchAt(step)}
    >
      <Undo2 aria-hidden /> Rewind to step {formatCount(step)}
    </button>
  );
}

function Failed({ failure, status }: { failure: Failure; status: Status }) {
  const { message, file, line } = failure;
  const text = (
    <>
      {message.replace(ADVICE, "")}{" "}
      {file && (
        <button
          type="button"
          className="link"
          title={`${file}, line ${line}`}
          onClick={() => showLine(status.steps)}
        >
          Show {file.split("/").at(-1)}:{line}
        </button>
      )}
    </>
  );
  const restart = { label: "Start a new machine", run: () => newMachine(status.config) };
  return (
    <Banner tone="error" text={text} action={restart}>
      {failure.kind !== "exit" && status.replay_ended_by === null && (
        <button type="button" className="button" onClick={() => openGdb()}>
          <Bug aria-hidden /> Open gdb at the {failure.kind === "panic" ? "panic" : "failure"}
        </button>
      )}
      {!status.process && <Rewind step={status.last_good_step} />}
    </Banner>
  );
}

function Deadlock({ status }: { status: Status }) {
  const recording = usePage((page) => page.recording);
  const isThere = usePage((page) => page.scene?.position === status.steps);
  const waiters = status.deadlock ?? [];
  const cores = capitalise(formatCores(waiters.map(({ core }) => core)));
  const text = (
    <>
      <strong>Deadlock.</strong>{" "}
      {isThere
        ? `${cores} each wait for what the next one holds, so none can go on.`
        : `This branch ends in it at step ${formatCount(status.steps)}. Let another core move here to avoid it.`}
    </>
  );
  return (
    <Banner tone="error" text={text}>
      <Rewind step={status.last_good_step} />
      {isThere && recording && <Cycle waiters={waiters} recording={recording} />}
    </Banner>
  );
}

function Findings({
  title,
  findings,
  rewind,
}: {
  title: string;
  findings: Hazard[];
  rewind: number | null;
}) {
  const [open, setOpen] = useState(false);
  if (findings.length === 0) return null;
  const text = findings.slice(0, open ? MOST_LISTED : 1).map(({ text, step }, index) => (
    <span key={index} className="finding">
      {index === 0 && <strong>{title} </strong>}
      {capitalise(text).replace(/\.?$/, ". ")}
      {step !== null && (
        <button type="button" className="link" onClick={() => showStep(step)}>
          Go to step {formatCount(step)}
        </button>
      )}
    </span>
  ));
  const more = {
    label: open ? "Fewer" : `${Math.min(findings.length, MOST_LISTED) - 1} more`,
    run: () => setOpen(!open),
  };
  return (
    <Banner tone="error" text={text} action={findings.length > 1 ? more : undefined}>
      <Rewind step={rewind} />
    </Banner>
  );
}

export function Trouble({ status }: { status: Status }) {
  const check = useCheck(({ latest }) => (latest?.machine === status.id ? latest : null));
  const { failure, deadlock, hazards, held, last_good_step } = status;
  if (failure) return <Failed failure={failure} status={status} />;
  if (deadlock) return <Deadlock status={status} />;
  const violations = check?.violations ?? [];
  const stuck = held.find(({ waits_for }) => waits_for);
  const unexplained = violations.length + hazards.length === 0 && last_good_step !== null;
  const cause =
    stuck && held.every(({ waits_for }) => waits_for)
      ? `No core can go on: core ${stuck.core} waits for ${stuck.waits_for?.text}.`
      : "This machine’s structures were damaged, so what it does now may make no sense.";
  return (
    <>
      <Findings
        title="Hazard."
        findings={hazards}
        rewind={violations.length ? null : last_good_step}
      />
      <Findings
        title="Broken invariant."
        findings={violations.filter(({ text }) => !hazards.some((hazard) => hazard.text === text))}
        rewind={last_good_step}
      />
      {unexplained && (
        <Banner tone="error" text={cause}>
          <Rewind step={last_good_step} />
        </Banner>
      )}
    </>
  );
}
