// What the script has shown, and how it ended.

import { Maximize2, Minimize2 } from "lucide-react";
import { memo, useEffect, useReducer, useRef } from "react";
import type { ErrorEvent } from "../../script/events";
import { asOnTerminal, type Block, type TextBlock } from "../../script/output";
import { useScript } from "../../store/script";
import { clip, formatCount, plural } from "../../text/format";
import { IconButton } from "../../widgets/controls";
import { Guard } from "../../widgets/Guard";
import { PlotFigure, TableFigure } from "./Figures";
import { KeptMachines } from "./KeptMachines";

const LONGEST_MESSAGE = 50_000;
const NEAR_THE_END = 40;

type GoTo = (error: ErrorEvent) => void;

const Text = memo(function Text({ block }: { block: TextBlock }) {
  const style = { "--lines": Math.max(block.lines, 1) } as React.CSSProperties;
  return (
    <pre className={block.stream} style={style}>
      {asOnTerminal(block.text)}
    </pre>
  );
});

function Shown({ block, script }: { block: Block; script: string }) {
  if (block.type === "text") return <Text block={block} />;
  return (
    <Guard resetOn={block}>
      {block.type === "table" ? (
        <TableFigure table={block} script={script} />
      ) : (
        <PlotFigure plot={block} script={script} />
      )}
    </Guard>
  );
}

function Raised({ error, goTo }: { error: ErrorEvent; goTo: GoTo | null }) {
  return (
    <div className="raised" role="alert">
      <p>
        <strong>{error.name}</strong>{" "}
        {error.line !== null &&
          (goTo ? (
            <button type="button" className="link" onClick={() => goTo(error)}>
              in line {error.line}
            </button>
          ) : (
            `in line ${error.line}`
          ))}
      </p>
      <pre>{clip(error.message, LONGEST_MESSAGE)}</pre>
      {error.traceback && (
        <details>
          <summary>Traceback</summary>
          <pre>{clip(error.traceback, LONGEST_MESSAGE)}</pre>
        </details>
      )}
    </div>
  );
}

function Stopwatch({ since }: { since: number }) {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = window.setInterval(tick, 500);
    return () => clearInterval(timer);
  }, []);
  return <span className="muted">{Math.floor((performance.now() - since) / 1000)} s</span>;
}

const ENDINGS = {
  done: "Finished in",
  stopped: "Stopped after",
  error: "Failed after",
  failure: "Failed after",
};

function State() {
  const { phase, ending, seconds, startedAt, progress } = useScript();
  const during = { idle: "", loading: "Loading Python…", running: "Running", ending: "" }[phase];
  return (
    <>
      <span className={`run-state ${ending?.type ?? phase}`} role="status" data-phase={phase}>
        {ending ? `${ENDINGS[ending.type]} ${seconds.toFixed(1)} s` : during}
      </span>
      {phase === "running" && <Stopwatch since={startedAt} />}
      {progress && (
        <>
          <progress aria-label={progress.label} max={progress.total} value={progress.done} />
          <span className="muted progress-label">
            {formatCount(progress.done)} of {formatCount(progress.total)} · {progress.label}
          </span>
        </>
      )}
    </>
  );
}

/** Keeps the end in view as it grows, unless the reader has scrolled up. */
function useStickToEnd(run: unknown) {
  const scroller = useRef<HTMLElement>(null);
  useEffect(() => {
    const box = scroller.current;
    if (!box?.firstElementChild) return;
    let [sticks, top] = [true, box.scrollTop];
    const observer = new ResizeObserver(() => {
      if (sticks) box.scrollTop = box.scrollHeight;
    });
    const listeners = new AbortController();
    const { signal } = listeners;
    function onScroll(this: HTMLElement): void {
      const isAtEnd = this.scrollHeight - this.scrollTop - this.clientHeight < NEAR_THE_END;
      sticks = isAtEnd || (sticks && this.scrollTop >= top);
      top = this.scrollTop;
    }
    box.addEventListener("scroll", onScroll, { signal });
    // What a click unfolds must not push away the thing that was clicked.
    box.addEventListener("click", () => (sticks = false), { signal });
    observer.observe(box.firstElementChild);
    observer.observe(box);
    return () => {
      observer.disconnect();
      listeners.abort();
    };
  }, [run]);
  return scroller;
}

const HINT = (
  <div className="results-hint">
    <p>
      Press <strong>Run</strong> or <kbd>Ctrl Enter</kbd>. Output, tables and plots appear here, and
      the picture follows the script’s machines.
    </p>
    <p>
      The <strong>Gallery</strong> has experiments to start from. The same script runs in a terminal
      and in a notebook.
    </p>
  </div>
);

interface ResultsProps {
  /** Null if the editor shows another file by now. */
  goTo: GoTo | null;
  isEnlarged: boolean;
  onEnlarge(isEnlarged: boolean): void;
}

export const Results = memo(function Results({ goTo, isEnlarged, onEnlarge }: ResultsProps) {
  const { blocks, droppedLines, droppedFigures } = useScript((script) => script.output);
  const ending = useScript((script) => script.ending);
  const file = useScript((script) => script.file);
  const scroller = useStickToEnd(useScript((script) => script.startedAt));
  const dropped = [
    droppedLines > 0 && plural(droppedLines, "earlier line"),
    droppedFigures > 0 &&
      plural(droppedFigures, "earlier table or plot", "earlier tables or plots"),
  ].filter(Boolean);
  return (
    <>
      <div className="results-head">
        <h2 className="eyebrow">Results</h2>
        {file && !goTo && <code className="muted">{file.name}</code>}
        <State />
        <IconButton
          icon={isEnlarged ? Minimize2 : Maximize2}
          className="quiet small"
          label={isEnlarged ? "Show the editor again" : "Give the results the whole pane"}
          onClick={() => onEnlarge(!isEnlarged)}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <section ref={scroller} className="output" aria-label="Results" tabIndex={0} data-own-keys>
        <div>
          {!file && HINT}
          {dropped.length > 0 && (
            <p className="figure-note">Dropped to make room: {dropped.join(" and ")}.</p>
          )}
          {blocks.map((block) => (
            <Shown key={block.id} block={block} script={file?.name ?? ""} />
          ))}
          {ending?.type === "done" && blocks.length === 0 && (
            <p className="figure-note">The script showed nothing.</p>
          )}
          {ending?.type === "error" && <Raised error={ending} goTo={goTo} />}
          {ending?.type === "failure" && (
            <p className="raised" role="alert">
              {ending.message}
            </p>
          )}
        </div>
      </section>
      <KeptMachines />
    </>
  );
});
