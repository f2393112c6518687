// The editor for the user's own application, above its calls or the header.

import { Hammer, ListEnd } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { createShelf } from "../../files/shelf";
import { buildAndRun, useApplication } from "../../store/application";
import { EXTENSIONS } from "../../store/bench";
import { loadExampleApplications, useBuilds } from "../../store/builds";
import { usePreferences } from "../../store/preferences";
import { usePage } from "../../store/store";
import { runAllTrials } from "../../store/trials";
import { CodeEditor } from "../../widgets/code/CodeEditor";
import type { Mark } from "../../widgets/code/marks";
import { type Choice, IconButton, Segmented } from "../../widgets/controls";
import { Splitter } from "../../widgets/Splitter";
import { FileBar } from "../bench/FileBar";
import { useBenchTab } from "../bench/useBenchTab";
import { C, useHeader } from "./language";
import { BuildState, type Likeness, Outcome, useIsSettled } from "./Outcome";
import { type Running, useCrash, useReached, useRunning } from "./running";
import { type GoTo, MOST_FINDINGS } from "./Verdict";
import "../../styles/app.css";

const TEMPLATE = `#include <pagewalk.h>

// Maps some memory, and writes to each of its pages.
char* fill(size_t size) {
    char* start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    for (size_t at = 0; at < size; at += PAGE_SIZE) {
        probe("Write to a page: the next one is at {address}.", start + at);
        start[at] = 1;
    }
    return start;
}
`;

type Lower = "calls" | "header";

const LOWER: Choice<Lower>[] = [
  { value: "calls", text: "Calls", about: "The compiler’s findings, and the functions to call" },
  { value: "header", text: "pagewalk.h", about: "All that an application can use" },
];
const NO_MARKS: Mark[] = [];

const shelf = createShelf({
  kind: "app",
  extensions: EXTENSIONS.app,
  template: TEMPLATE,
  // A scenario gets the latest application of a name, and those that name an example need that one.
  prefixOfCopies: "my-",
});

/** Without the server there is still an editor. The examples are asked for again once it is back. */
function useExamples() {
  const isConnected = usePage((page) => page.connection === "open");
  useEffect(() => {
    if (!isConnected) return shelf.fallBackOn([]);
    void loadExampleApplications().then((examples) => shelf.fallBackOn(examples));
  }, [isConnected]);
  return useBuilds((builds) => builds.examples) ?? [];
}

function useLikeness(running: Running | null): Likeness {
  const open = shelf.use((state) => state.open);
  const app = usePage(({ status }) => status?.config.app);
  // The server may have given it a plainer name.
  const wasBuilt = useApplication(
    (built) => built.file?.id === open?.id && built.compilation?.app === app,
  );
  if (running?.source === open?.source) return "same";
  return wasBuilt || running?.application.name === open?.name ? "edited" : "other";
}

function useMarks(isOfThisFile: boolean, isRunning: boolean): Mark[] {
  const compilation = useApplication((built) => built.compilation);
  const anyCrash = useCrash();
  const crash = isRunning ? anyCrash : null;
  return useMemo(() => {
    // After an edit, the lines may be others.
    const fits = isOfThisFile && useApplication.getState().file?.source === shelf.open?.source;
    const findings = (fits ? (compilation?.diagnostics ?? []) : [])
      .slice(0, MOST_FINDINGS)
      .flatMap(({ line, ...rest }) => (line === null ? [] : [{ line, ...rest }]));
    return crash ? [{ severity: "error", ...crash }, ...findings] : findings;
  }, [compilation, isOfThisFile, crash]);
}

function edit({ application: { name }, source }: Running): void {
  const isExample = useBuilds.getState().examples?.some((each) => each.source === source);
  if (isExample) shelf.openExample({ name, source });
  else shelf.add({ name, source });
}

export default function AppPane() {
  const open = shelf.use((state) => state.open);
  const editor = useBenchTab("app", shelf);
  const examples = useExamples();
  const header = useHeader();
  const running = useRunning();
  const likeness = useLikeness(running);
  const isOfThisFile = useApplication(({ file }) => file?.id === open?.id);
  const isBusy = useApplication(({ phase }) => phase !== "idle");
  const isSettled = useIsSettled(isOfThisFile);
  const marks = useMarks(isOfThisFile, likeness === "same");
  const reached = useReached();
  const [lower, setLower] = useState<Lower>("calls");
  const shares = usePreferences(({ appShares }) => appShares);

  const goTo: GoTo = (line, column) => editor.current?.goTo(line, column);
  function build(): void {
    setLower("calls");
    if (shelf.open) void buildAndRun(shelf.open);
  }

  return (
    <>
      <FileBar shelf={shelf} samplesTitle="Examples" samples={examples}>
        <IconButton
          icon={Hammer}
          className="primary"
          text="Build and run"
          label="Build and run it, on a new machine like this one"
          keys="Ctrl Enter"
          disabled={isBusy}
          onClick={build}
        />
      </FileBar>
      <div className="app-pane">
        {open && (
          <CodeEditor
            ref={editor}
            label="Application"
            file={open}
            language={C}
            marks={marks}
            reached={likeness === "same" ? reached : null}
            onChange={(source) => shelf.edit(source)}
            onRun={build}
          />
        )}
        <div className="results" style={{ height: `${100 * shares[lower]}%` }}>
          <Splitter
            label="Height of the calls or the header"
            edge="top"
            within=".app-pane"
            share={shares[lower]}
            range={[0.1, 0.85]}
            onChange={(share) =>
              usePreferences.setState({ appShares: { ...shares, [lower]: share } })
            }
          />
          <div className="results-head">
            <Segmented label="Below the editor" choices={LOWER} value={lower} onChange={setLower} />
            <BuildState running={running} likeness={likeness} isOfThisFile={isOfThisFile} />
            {running && likeness === "other" && (
              <button type="button" className="button small" onClick={() => edit(running)}>
                Edit it
              </button>
            )}
            {running && running.suggestions.length > 1 && isSettled && lower === "calls" && (
              <IconButton
                icon={ListEnd}
                className="small to-right"
                text="Run all"
                label="Run all these lines in turn, until one fails"
                onClick={() => runAllTrials(running.suggestions)}
              />
            )}
          </div>
          <div className="lower" hidden={lower !== "calls"}>
            <Outcome running={running} goTo={isOfThisFile ? goTo : null} />
          </div>
          {lower === "header" && (
            <CodeEditor
              label="pagewalk.h"
              file={{ id: header?.length ?? 0, source: header ?? "// Loading…" }}
              language={C}
              marks={NO_MARKS}
              onRun={build}
            />
          )}
        </div>
      </div>
    </>
  );
}
