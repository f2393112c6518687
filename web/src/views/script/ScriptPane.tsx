import { python } from "@codemirror/lang-python";
import { useEffect } from "react";
import { createShelf } from "../../files/shelf";
import { EXTENSIONS } from "../../store/bench";
import { CodeEditor } from "../../widgets/code/CodeEditor";
import type { Mark } from "../../widgets/code/marks";
import { FileBar } from "../bench/FileBar";
import { useBenchTab } from "../bench/useBenchTab";

const shelf = createShelf({
  kind: "script",
  extensions: EXTENSIONS.script,
  template: "import pagewalk\n\n",
});
const LANGUAGE = python();
const NO_MARKS: Mark[] = [];

export default function ScriptPane() {
  const open = shelf.use((state) => state.open);
  const editor = useBenchTab("script", shelf);
  useEffect(() => shelf.fallBackOn([]), []);
  return (
    <>
      <FileBar shelf={shelf} samplesTitle="Gallery" samples={[]}>
        {null}
      </FileBar>
      {open && (
        <CodeEditor
          ref={editor}
          label="Script"
          file={open}
          language={LANGUAGE}
          marks={NO_MARKS}
          onChange={(source) => shelf.edit(source)}
          onRun={() => {}}
        />
      )}
    </>
  );
}
