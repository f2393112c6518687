// The calls that the student has made in the console.

import { type ReactNode, useLayoutEffect, useRef } from "react";
import type { Call } from "../../api/types";
import type { Scene } from "../../store/scene";
import { plural } from "../../text/format";
import { CALLS_AROUND, LINES_AROUND, type Recording } from "../../trace/recording";
import { CallRow, rowOfCall } from "../program/CallRow";
import { reveal } from "./scrolling";

const MOST_LISTED = 24;

export function ownCallsOf({ calls, lines, status }: Recording): Call[] {
  const first = status.program?.lesson?.first_call;
  if (typeof first === "number" && status.program?.lesson?.task)
    return calls.slice(Math.max(first, status.calls - CALLS_AROUND), status.calls);
  const { next = 0 } = status.program ?? {};
  const near = lines.slice(next - LINES_AROUND, next);
  const scripted = new Set(near.map(({ call }) => call));
  const from =
    next > near.length ? (near.find(({ call }) => call !== null)?.call ?? status.calls) : 0;
  return calls.slice(from, status.calls).filter(({ id }) => !scripted.has(id));
}

interface OwnCallsProps {
  scene: Scene;
  calls: Call[];
  /** The id of a call that breaks the task's rules. */
  faulty?: number;
  /** Stands beside the heading. */
  children?: ReactNode;
}

export function OwnCalls({ scene, calls, faulty, children }: OwnCallsProps) {
  const list = useRef<HTMLOListElement>(null);
  const seen = useRef(calls.length);
  useLayoutEffect(() => {
    if (calls.length > seen.current) reveal(list.current?.lastElementChild);
    seen.current = calls.length;
  }, [calls.length]);
  const hidden = calls.length - MOST_LISTED;
  return (
    <section>
      <div className="lesson-subhead">
        <h3 className="eyebrow">Your calls</h3>
        {children}
      </div>
      {calls.length === 0 && <p className="muted">None yet. Type them into the console below.</p>}
      <ol ref={list} className="transcript" aria-label="Your calls">
        {hidden > 0 && <li className="beyond">{plural(hidden, "earlier call")}</li>}
        {calls.slice(-MOST_LISTED).map((call) => (
          <CallRow
            key={call.id}
            {...rowOfCall(scene, call, undefined)}
            {...(call.id === faulty && { reason: "This call breaks the task’s rules." })}
          />
        ))}
      </ol>
    </section>
  );
}
