// The calls made so far, and the scenario's lines that are still to come.

import { Pencil, Save } from "lucide-react";
import { lazy, Suspense, useEffect, useRef } from "react";
import type { Status } from "../../api/types";
import { editScenario } from "../../store/bench";
import { runToEnd, seek, togglePlay } from "../../store/navigation";
import type { Scene } from "../../store/scene";
import { formatCount, plural } from "../../text/format";
import { IconButton } from "../../widgets/controls";
import { ProcessHead } from "../process/Process";
import { CallRow, rowOfCall } from "./CallRow";
import { LogSummary } from "./LogSummary";

/** The list moves on by this many calls at a time, and holds three times as many. */
const STRIDE = 8;

const Markdown = lazy(() => import("../course/Markdown"));

/** The texts of a lesson's machine are Markdown, also where its lesson is unknown. */
function Text({ text, status }: { text: string; status: Status }) {
  if (!status.program?.is_markdown) return text;
  return (
    <Suspense>
      <Markdown text={text} />
    </Suspense>
  );
}

/** The list also shrinks when the panels below it grow, and the current call must stay in sight. */
function useCentring(current: number | undefined) {
  const ref = useRef<HTMLOListElement>(null);
  useEffect(() => {
    const list = ref.current;
    if (current === undefined || !list) return;
    // In an iframe, `scrollIntoView` would also scroll the page around it.
    const observer = new ResizeObserver(() => {
      const row = list.querySelector<HTMLElement>(".current");
      if (row)
        list.scrollTop = row.offsetTop - Math.max(0, list.clientHeight - row.offsetHeight) / 2;
    });
    observer.observe(list);
    return () => observer.disconnect();
  }, [current]);
  return ref;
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
      {program?.description && (
        <div className="muted">
          <Text text={program.description} status={status} />
        </div>
      )}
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

/** An exported page has no server to write a scenario, and a Linux program cannot be one. */
function Authoring({ status }: { status: Status }) {
  const { activity, process, program, calls } = status;
  const isScenario = program?.kind === "scenario";
  if (activity === "recorded" || process || (calls === 0 && !isScenario)) return null;
  return (
    <div className="authoring">
      {calls > 0 && (
        <IconButton
          icon={Save}
          className="quiet small"
          text="Save as scenario"
          label="Save as scenario: all calls so far, in the editor"
          onClick={() => editScenario("calls")}
        />
      )}
      {isScenario && (
        <IconButton
          icon={Pencil}
          className="quiet small"
          text="Edit"
          label="Edit this scenario"
          onClick={() => editScenario("opened")}
        />
      )}
    </div>
  );
}

export function ProgramPane({ scene, status }: { scene: Scene; status: Status }) {
  const { program, process } = status;
  const { calls, lines } = scene.recording;
  const from = Math.max(0, (Math.floor((scene.moment.call?.id ?? 0) / STRIDE) - 1) * STRIDE);
  const to = Math.min(status.calls, from + 3 * STRIDE);
  const list = useCentring(scene.moment.call?.id);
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
      <ol ref={list} className="calls" tabIndex={0} aria-label="Calls">
        {from > 0 && (
          <Beyond text={plural(from, "earlier call")} position={calls.at(from - 1)?.begin} />
        )}
        {calls.slice(from, to).map((call) => {
          const { remark, ...row } = rowOfCall(scene, call, lineOf.get(call.id));
          return program?.is_markdown ? (
            <CallRow key={call.id} {...row}>
              {remark && <Text text={remark} status={status} />}
            </CallRow>
          ) : (
            <CallRow key={call.id} {...row} remark={remark} />
          );
        })}
        {[...queued.entries()].map(([offset, line]) => (
          <CallRow key={`line ${next + offset}`} core={line.core} text={line.do} state="ahead" />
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
      <Authoring status={status} />
    </section>
  );
}
