// The editor for the user's own application.

import { cpp } from "@codemirror/lang-cpp";
import { useEffect } from "react";
import { createShelf } from "../../files/shelf";
import { EXTENSIONS } from "../../store/bench";
import { CodeEditor } from "../../widgets/code/CodeEditor";
import type { Mark } from "../../widgets/code/marks";
import { FileBar } from "../bench/FileBar";
import { useBenchTab } from "../bench/useBenchTab";
import "../../styles/app.css";

const shelf = createShelf({
  kind: "app",
  extensions: EXTENSIONS.app,
  template: '#include "pagewalk.h"\n\n',
});
const LANGUAGE = cpp();
const NO_MARKS: Mark[] = [];

export default function AppPane() {
  const open = shelf.use((state) => state.open);
  const editor = useBenchTab("app", shelf);
  useEffect(() => shelf.fallBackOn([]), []);
  return (
    <div className="app-pane">
      <FileBar shelf={shelf} samplesTitle="Examples" samples={[]}>
        {null}
      </FileBar>
      {open && (
        <CodeEditor
          ref={editor}
          label="Application"
          file={open}
          language={LANGUAGE}
          marks={NO_MARKS}
          onChange={(source) => shelf.edit(source)}
          onRun={() => {}}
        />
      )}
    </div>
  );
}
