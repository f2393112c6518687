// One call or line in a list, with its result at the position that is shown.

import { memo, type ReactNode } from "react";
import type { Call, Line } from "../../api/types";
import { seek } from "../../store/navigation";
import type { Scene } from "../../store/scene";
import { formatResult } from "../../text/values";
import { hasEnded } from "../../trace/moment";
import { CoreBadge, classes } from "../../widgets/controls";
import { nameOf } from "../../wire/schema";
import { StaleFlag } from "./Replies";

interface RowProps {
  core: number;
  text: string;
  state: "done" | "current" | "ahead";
  /** The live machine starts it next. */
  isNext?: boolean;
  result?: string;
  failed?: boolean;
  /** The kernel's reason for a refusal. */
  reason?: string | null;
  stale?: boolean;
  remark?: string | null;
  /** The position that a click goes to. */
  position?: number | null;
  /** Prose below it, which may hold links. */
  children?: ReactNode;
}

export const CallRow = memo(function CallRow(props: RowProps) {
  const { core, text, state, isNext, result, failed, reason, stale, remark, position } = props;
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
      className={classes("call", state, isNext && "next")}
      aria-current={state === "current" ? "step" : undefined}
    >
      {typeof position === "number" ? (
        <button type="button" onClick={() => seek(position)}>
          {content}
        </button>
      ) : (
        <div>{content}</div>
      )}
      {props.children && <div className="call-prose">{props.children}</div>}
    </li>
  );
});

export function rowOfCall(scene: Scene, call: Call, line: Line | undefined): RowProps {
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
