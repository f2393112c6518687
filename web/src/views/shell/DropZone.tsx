import { FileUp } from "lucide-react";
import { useEffect, useState } from "react";
import { takeSources, useBench } from "../../store/bench";
import { openFile } from "../../store/machines";
import { setPage } from "../../store/store";
import { useLogOptions } from "./OpenDialog";

/** The whole window takes a dropped file. */
export function DropZone() {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listeners = new AbortController();
    function on(type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        handle(event);
      };
      // Capturing keeps the console from pasting the file's text.
      window.addEventListener(type, listener, { capture: true, signal: listeners.signal });
    }
    on("dragover", () => setOver(true));
    on("dragleave", (event) => setOver(event.relatedTarget !== null));
    on("drop", async (event) => {
      setOver(false);
      const [file, ...others] = takeSources([...(event.dataTransfer?.files ?? [])]);
      if (file && (await openFile(file, useLogOptions.getState())) && others.length > 0) {
        const text = `A machine runs one file at a time, so only ${file.name} was opened.`;
        setPage({ notice: { tone: "info", text } });
      }
    });
    return () => listeners.abort();
  }, []);
  if (!over) return null;
  return (
    <div className="drop-zone">
      <FileUp aria-hidden />
      Drop a scenario, a journal or an strace log to open it on a new machine
      <span className="muted">
        A Python, C or C++ file opens in its editor
        {useBench.getState().tab === "scenario" && ", and now a scenario does too"}
      </span>
    </div>
  );
}
