// The calls made so far, and the scenario's lines that are still to come.

import { memo, useEffect, useRef } from "react";
import type { Call, Line, Status } from "../../api/types";
import { runToEnd, seek, togglePlay } from "../../store/navigation";
import type { Scene } from "../../store/scene";
import { formatCount, plural } from "../../text/format";
import { formatResult } from "../../text/values";
import { hasEnded } from "../../trace/moment";
import { CoreBadge, classes } from "../../widgets/controls";
import { nameOf } from "../../wire/schema";
import { ProcessHead } from "../process/Process";
import { LogSummary } from "./LogSummary";
import { StaleFlag } from "./Replies";

/** The list moves on by this many calls at a time, and holds three times as many. */
const STRIDE = 8;

interface RowProps {
  core: number;
  text: string;
  state: "done" | "current" | "ahead";
  result?: string;
  failed?: boolean;
  /** The kernel's reason for a refusal. */
  reason?: string | null;
  stale?: boolean;
  remark?: string | null;
  /** The position that a click goes to. */
  position?: number | null;
}

const Row = memo(function Row(props: RowProps) {
  const { core, text, state, result, failed, reason, stale, remark, position } = props;
  const ref = useRef<HTMLLIElement>(null);
  // The list also shrinks when the panels below it grow, and the current call must stay in sight.
  useEffect(() => {
    const list = ref.current?.parentElement;
    if (state !== "current" || !list) return;
    // In an iframe, `scrollIntoView` would also scroll the page around it.
    const observer = new ResizeObserver(() => {
      const { offsetTop = 0, offsetHeight = 0 } = ref.current ?? {};
      list.scrollTop = offsetTop - Math.max(0, list.clientHeight - offsetHeight) / 2;
    });
    observer.observe(list);
    return () => observer.disconnect();
  }, [state]);
  const content = (
    <>
      <CoreBadge core={core} hollow={state === "ahead"} />
      <span className="call-text">
        <code>
          {text
            .split(/(?<=[|,])/)
            .flatMap((piece, index) => [piece, <wbr key={`${index} ${piece}`} />])}
        </code>
        {result && <span className={classes("call-result", failed && "failed")}>{result}</span>}
        {stale && <StaleFlag />}
        {reason && <span className="call-remark failed">{reason}</span>}
        {remark && <span className="call-remark">{remark}</span>}
      </span>
    </>
  );
  return (
    <li
      ref={ref}
      className={`call ${state}`}
      aria-current={state === "current" ? "step" : undefined}
    >
      {typeof position === "number" ? (
        <button type="button" onClick={() => seek(position)}>
          {content}
        </button>
      ) : (
        <div>{content}</div>
      )}
    </li>
  );
});

function callRow(scene: Scene, call: Call, line: Line | undefined): RowProps {
  const ended = hasEnded(call, scene.position);
  const begun = call.begin !== null && call.begin < scene.position;
  const current = call.id === scene.moment.call?.id;
  const unmet = ended && line?.passed === false;
  const outcome = call.error ?? `= ${formatResult(scene.kernel, call)}`;
  const result = unmet ? `${outcome}, expected ${line.expect ?? "no error"}` : outcome;
  const isWaiting =
    nameOf("core.state", scene.kernel.table.get("core.state", call.core)) === "waiting";
  const { failure, steps } = scene.recording.status;
  const underWay = scene.halt ? "halted by gdb" : isWaiting ? "waiting…" : "running…";
  const doing = failure && scene.position === steps ? "stopped with the machine" : underWay;
  const progress = begun ? doing : undefined;
  const passed = begun ? "done" : "ahead";
  return {
    core: call.core,
    text: call.text,
    state: current ? "current" : passed,
    result: ended ? result : progress,
    failed: ended && (unmet || call.error !== null),
    reason: ended && current ? call.reason : null,
    stale: ended ? call.stale : current && scene.staleAccess !== null,
    remark: current ? (line?.say ?? call.note) : null,
    position: call.begin === null ? null : call.begin + 1,
  };
}

function Beyond({ text, position }: { text: string; position: number | null | undefined }) {
  if (typeof position !== "number") return <li className="beyond">{text}</li>;
  return (
    <li className="beyond">
      <button type="button" className="link" onClick={() => seek(position + 1)}>
        {text}
      </button>
    </li>
  );
}

function Head({ status }: { status: Status }) {
  const { program } = status;
  return (
    <div className="program-head">
      {program && (
        <p className="eyebrow">{{ scenario: "Scenario", log: "strace log" }[program.kind]}</p>
      )}
      <h2>{program?.title ?? (program ? "Untitled" : "From the console")}</h2>
      {program?.description && <p className="muted">{program.description}</p>}
      {program?.summary && <LogSummary summary={program.summary} />}
      {!!program?.failed && (
        <p className="failed">{plural(program.failed, "expectation")} did not hold.</p>
      )}
      {!program && status.calls === 0 && (
        <p className="muted">Type a call below, fill in a form, or pick one of the examples.</p>
      )}
    </div>
  );
}

export function ProgramPane({ scene, status }: { scene: Scene; status: Status }) {
  const { program, process } = status;
  const { calls, lines } = scene.recording;
  const from = Math.max(0, (Math.floor((scene.moment.call?.id ?? 0) / STRIDE) - 1) * STRIDE);
  const to = Math.min(status.calls, from + 3 * STRIDE);
  const lineOf = new Map(lines.all().map((line) => [line.call, line]));
  const next = program?.next ?? 0;
  const queued = to === status.calls ? lines.slice(next, next + 2 * STRIDE) : [];
  const unstarted = (program?.lines ?? 0) - next;
  const runnable = program?.finished === false && ["idle", "held"].includes(status.activity);
  const later = status.calls - to + unstarted - queued.length;
  return (
    <section className="program" aria-label="Program">
      {process ? <ProcessHead status={status} process={process} /> : <Head status={status} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <ol className="calls" tabIndex={0} aria-label="Calls">
        {from > 0 && (
          <Beyond text={plural(from, "earlier call")} position={calls.at(from - 1)?.begin} />
        )}
        {calls.slice(from, to).map((call) => (
          <Row key={call.id} {...callRow(scene, call, lineOf.get(call.id))} />
        ))}
        {[...queued.entries()].map(([offset, line]) => (
          <Row key={`line ${next + offset}`} core={line.core} text={line.do} state="ahead" />
        ))}
        {later > 0 && <Beyond text={`${formatCount(later)} more`} position={calls.at(to)?.begin} />}
      </ol>
      {runnable && (
        <button type="button" className="link run-all" onClick={runToEnd}>
          Run to the end
        </button>
      )}
      {program?.kind === "log" && program.finished && scene.position === status.steps && (
        <button type="button" className="link run-all" onClick={togglePlay}>
          Watch it from the start
        </button>
      )}
    </section>
  );
}
