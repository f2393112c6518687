// The editor for scenarios and lessons, above what the server's reader says about the text.

import { ListChecks, Play } from "lucide-react";
import { useEffect, useMemo } from "react";
import { SMALL_LESSON } from "../../scenario/templates";
import { useBench } from "../../store/bench";
import { check, rehearse, run, shelf, startFrom, useDrafts } from "../../store/drafts";
import { usePreferences } from "../../store/preferences";
import { usePage } from "../../store/store";
import { plural } from "../../text/format";
import { CodeEditor } from "../../widgets/code/CodeEditor";
import type { Mark } from "../../widgets/code/marks";
import { IconButton } from "../../widgets/controls";
import { Splitter } from "../../widgets/Splitter";
import { FileBar, type Opener, type Sample } from "../bench/FileBar";
import { useBenchTab } from "../bench/useBenchTab";
import { SCENARIO } from "./language";
import { DraftState, Review } from "./Review";
import "../../styles/app.css";

const PAUSE_IN_TYPING_MS = 400;

const LESSON: Sample = {
  name: "my-lesson.yaml",
  source: SMALL_LESSON,
  title: "A small lesson",
  description: "One prediction and one task, with numbers that differ by student.",
};

function useStarts(): (Sample | Opener)[] {
  const calls = usePage(({ status }) => (status?.process ? 0 : (status?.calls ?? 0)));
  const program = usePage(({ status }) => status?.program);
  const isScenario = program?.kind === "scenario";
  const fromCalls = {
    title: "This machine’s calls",
    description:
      calls > 0
        ? `${plural(calls, "call")}, with the results as expectations.`
        : "Make some in the console first.",
    open: calls > 0 ? () => startFrom("calls") : null,
  };
  const fromOpened = {
    title: program?.lesson ? "The open lesson" : "The open scenario",
    description: isScenario ? program.title : "Open an example or a lesson first.",
    open: isScenario ? () => startFrom("opened") : null,
  };
  return [fromCalls, fromOpened, LESSON];
}

/** Opens the text that the rest of the page has asked for, or else the one that was open last. */
function useWantedText(): void {
  const start = useBench((bench) => bench.scenarioStart);
  useEffect(() => {
    if (!start) return;
    void startFrom(start).then(() => useBench.setState({ scenarioStart: null }));
  }, [start]);
  useEffect(() => {
    if (!start) shelf.fallBackOn([LESSON]);
  }, [start]);
}

function useChecking(): void {
  const source = shelf.use(({ open }) => open?.source);
  const id = shelf.use(({ open }) => open?.id);
  const connection = usePage((page) => page.connection);
  useEffect(() => {
    useDrafts.setState({ verdict: null });
    void check();
  }, [id]);
  useEffect(() => {
    const timer = setTimeout(check, PAUSE_IN_TYPING_MS);
    return () => clearTimeout(timer);
  }, [source, connection]);
}

export default function ScenarioPane() {
  const open = shelf.use((state) => state.open);
  const editor = useBenchTab("scenario", shelf);
  const starts = useStarts();
  const verdict = useDrafts((drafts) => drafts.verdict);
  const isRehearsing = useDrafts((drafts) => drafts.isRehearsing);
  const share = usePreferences(({ reviewShare }) => reviewShare);
  const marks = useMemo(
    () =>
      (verdict?.problems ?? []).flatMap(({ line, ...rest }): Mark[] =>
        line === null ? [] : [{ severity: "error", line, ...rest }],
      ),
    [verdict],
  );
  useWantedText();
  useChecking();

  const goTo = (line: number, column?: number | null) => editor.current?.goTo(line, column);
  async function runOrShowMistake(): Promise<void> {
    const line = await run();
    if (line !== null) goTo(line);
  }

  return (
    <>
      <FileBar shelf={shelf} samplesTitle="Start from" samples={starts}>
        <IconButton
          icon={Play}
          className="primary"
          text="Run"
          label="Run it on a new machine, in place of this one"
          keys="Ctrl Enter"
          onClick={runOrShowMistake}
        />
      </FileBar>
      <div className="app-pane">
        {open && (
          <CodeEditor
            ref={editor}
            label="Scenario"
            file={open}
            language={SCENARIO}
            marks={marks}
            staysPut={!verdict?.isRehearsal}
            onChange={(source) => shelf.edit(source)}
            onRun={runOrShowMistake}
          />
        )}
        <div className="results" style={{ height: `${100 * share}%` }}>
          <Splitter
            label="Height of what the check found"
            edge="top"
            within=".app-pane"
            share={share}
            range={[0.1, 0.85]}
            onChange={(reviewShare) => usePreferences.setState({ reviewShare })}
          />
          <div className="results-head">
            <DraftState isCurrent={verdict?.source === open?.source} />
            <IconButton
              icon={ListChecks}
              className="small to-right"
              text="Rehearse"
              label="Rehearse its steps, solutions and mistakes on spare machines"
              disabled={isRehearsing}
              onClick={rehearse}
            />
          </div>
          <Review goTo={goTo} />
        </div>
      </div>
    </>
  );
}
