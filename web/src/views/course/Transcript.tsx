// A scenario's lines with their prose and predictions, as far as they may be shown.

import { type ReactNode, useEffect, useLayoutEffect, useReducer, useRef } from "react";
import type { Prediction } from "../../api/course";
import type { Line } from "../../api/types";
import { type Run, rowsOf, sayOf } from "../../course/run";
import type { Scene } from "../../store/scene";
import { plural } from "../../text/format";
import { CallRow, rowOfCall } from "../program/CallRow";
import { Markdown } from "./Markdown";
import { reveal } from "./scrolling";

/** The recording keeps twice as many. Later ones are listed while the picture is near them. */
const MOST_LINES = 512;

/** The recording itself loads only the lines near its position. */
function useAllLines({ recording }: Scene, next: number): void {
  const [, drawAgain] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const { lines } = recording;
    const { version } = lines;
    const end = Math.min(next + MOST_LINES / 2, MOST_LINES);
    lines.load(0, end).then(
      () => version !== lines.version && drawAgain(),
      () => {},
    );
  }, [recording, next]);
}

function indexOf({ next, lineAt }: Run, line: Line): number | null {
  for (let index = next - 1; index >= 0; index--) if (lineAt(index) === line) return index;
  return null;
}

interface TranscriptProps {
  scene: Scene;
  run: Run;
  label: string;
  /** Keeps the current line in sight, with what follows it up to this selector. */
  followUpTo?: string;
  renderPrediction?(prediction: Prediction): ReactNode;
}

export function Transcript({ scene, run, label, followUpTo, renderPrediction }: TranscriptProps) {
  useAllLines(scene, run.next);
  const list = useRef<HTMLOListElement>(null);
  const { calls } = scene.recording;
  const current = scene.line ? indexOf(run, scene.line) : null;
  const isLive = scene.position === scene.recording.status.steps;
  const beat = current === null ? null : `${current} ${isLive && !run.isInCall}`;

  useLayoutEffect(() => {
    const row = list.current?.querySelector(".current");
    if (beat === null || followUpTo === undefined) return;
    const hasEnded = beat.endsWith("true");
    reveal(row, hasEnded ? row?.closest(".lesson-body")?.querySelector(followUpTo) : null);
  }, [beat, followUpTo]);

  return (
    <ol ref={list} className="transcript" aria-label={label}>
      {rowsOf(run, current).map((row) => {
        if (row.kind === "prediction")
          return <li key={`ask ${row.prediction.index}`}>{renderPrediction?.(row.prediction)}</li>;
        if (row.kind === "fold") {
          return (
            <li key={`fold ${row.index}`} className="beyond">
              ⋮ {plural(row.count, "more line")}
            </li>
          );
        }
        const { index, line } = row;
        const call = calls.at(line.call ?? -1);
        const isStarted = index < run.next;
        const say = (isStarted || run.predictions.length > 0) && sayOf(run, index);
        const plain = {
          core: line.core,
          text: line.do,
          state: isStarted ? "done" : "ahead",
        } as const;
        return (
          <CallRow
            key={index}
            {...(call ? rowOfCall(scene, call, line) : plain)}
            isNext={index === run.next}
            remark={null}
          >
            {say && <Markdown text={say} />}
          </CallRow>
        );
      })}
    </ol>
  );
}
