// The editor for Python scripts, above what they show.

import { Play, Square } from "lucide-react";
import { useCallback, useEffect, useMemo, useState } from "react";
import { flushSync } from "react-dom";
import { fetchGallery, type GalleryScript } from "../../api/scripts";
import { createShelf } from "../../files/shelf";
import type { ErrorEvent } from "../../script/events";
import { prepareQuietly } from "../../script/python";
import { EXTENSIONS } from "../../store/bench";
import { usePreferences } from "../../store/preferences";
import { runScript, stopScript, useScript } from "../../store/script";
import { usePage } from "../../store/store";
import { CodeEditor } from "../../widgets/code/CodeEditor";
import type { Mark } from "../../widgets/code/marks";
import { classes, IconButton } from "../../widgets/controls";
import { Splitter } from "../../widgets/Splitter";
import { FileBar } from "../bench/FileBar";
import { useBenchTab } from "../bench/useBenchTab";
import { loadClientNames, PYTHON } from "./language";
import { Results } from "./Results";
import "../../styles/script.css";

const TEMPLATE = `import pagewalk

with pagewalk.Machine(cores=2) as m:
    address = m.call("mmap(NULL, 16K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)")
    print(hex(address))
`;

const shelf = createShelf({ kind: "script", extensions: EXTENSIONS.script, template: TEMPLATE });

function run(): void {
  if (shelf.open) void runScript(shelf.open);
}

/** Without the server there is still an editor. The rest is asked for again once it is back. */
function useGallery(): GalleryScript[] {
  const [gallery, setGallery] = useState<GalleryScript[]>([]);
  const isConnected = usePage((page) => page.connection === "open");
  useEffect(() => {
    if (!isConnected) return shelf.fallBackOn([]);
    fetchGallery()
      .catch(() => [])
      .then((scripts) => {
        setGallery(scripts);
        shelf.fallBackOn(scripts);
      });
    void loadClientNames();
    prepareQuietly();
  }, [isConnected]);
  return gallery;
}

function RunButtons() {
  const isBusy = useScript(({ phase }) => phase === "loading" || phase === "running");
  return (
    <>
      <IconButton
        icon={Play}
        className="primary"
        text="Run"
        label="Run the script"
        keys="Ctrl Enter"
        disabled={isBusy}
        onClick={run}
      />
      <IconButton
        icon={Square}
        text="Stop"
        label="Stop the script, and close its machines"
        disabled={!isBusy}
        onClick={stopScript}
      />
    </>
  );
}

export default function ScriptPane() {
  const open = shelf.use((state) => state.open);
  const editor = useBenchTab("script", shelf);
  const gallery = useGallery();
  const share = usePreferences((preferences) => preferences.resultsShare);
  const [enlargedFor, setEnlargedFor] = useState<number | null>(null);
  const isEnlarged = enlargedFor === open?.id;
  const enlarge = useCallback(
    (wanted: boolean) => setEnlargedFor(wanted ? (shelf.open?.id ?? null) : null),
    [],
  );

  const isOfThisFile = useScript(({ file }) => file?.id === open?.id);
  const ending = useScript((script) => script.ending);
  const marks = useMemo((): Mark[] => {
    if (!isOfThisFile || ending?.type !== "error" || ending.line === null) return [];
    // After an edit during the run, the line may be another.
    if (useScript.getState().file?.source !== shelf.open?.source) return [];
    const { line, column, name, message } = ending;
    return [{ severity: "error", line, column, message: message ? `${name}: ${message}` : name }];
  }, [ending, isOfThisFile]);
  const goTo = useCallback(
    ({ line, column }: ErrorEvent) => {
      flushSync(() => setEnlargedFor(null));
      editor.current?.goTo(line ?? 1, column);
    },
    [editor],
  );

  return (
    <>
      <FileBar shelf={shelf} samplesTitle="Gallery" samples={gallery}>
        <RunButtons />
      </FileBar>
      <div className={classes("script", isEnlarged && "enlarged")}>
        {open && (
          <CodeEditor
            ref={editor}
            label="Python script"
            file={open}
            language={PYTHON}
            marks={marks}
            onChange={(source) => shelf.edit(source)}
            onRun={run}
          />
        )}
        <div className="results" style={{ height: `${isEnlarged ? 100 : 100 * share}%` }}>
          {!isEnlarged && (
            <Splitter
              label="Height of the results"
              edge="top"
              within=".script"
              share={share}
              range={[0.1, 0.85]}
              onChange={(resultsShare) => usePreferences.setState({ resultsShare })}
            />
          )}
          <Results goTo={isOfThisFile ? goTo : null} isEnlarged={isEnlarged} onEnlarge={enlarge} />
        </div>
      </div>
    </>
  );
}
