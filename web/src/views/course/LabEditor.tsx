// A lab's editor, in place of the picture. Loaded on demand.

import { Download, FolderOpen, RotateCcw } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import type { Lab } from "../../api/course";
import { download, readSource } from "../../files/text";
import { report } from "../../store/navigation";
import { inform } from "../../store/store";
import { check } from "../../store/tasks";
import { editDraft, sourceOf, type TaskName, useWork, type Work } from "../../store/work";
import { CodeEditor, type CodeEditorHandle } from "../../widgets/code/CodeEditor";
import type { Mark } from "../../widgets/code/marks";
import { type Choice, IconButton, Segmented } from "../../widgets/controls";
import { C, useHeader } from "../app/language";
import { MOST_FINDINGS, Verdict } from "../app/Verdict";
import "../../styles/app.css";
import "../../styles/lab.css";

type Beside = "nothing" | "header" | "solution";

const BESIDE: Choice<Beside>[] = [
  { value: "nothing", text: "Code only", about: "Give your code the whole width" },
  { value: "header", text: "pagewalk.h", about: "All that your code can use" },
  { value: "solution", text: "Model solution", about: "One way to pass all tests" },
];
const NO_MARKS: Mark[] = [];

function Saving({ unsaved }: Work) {
  if (!unsaved) return <span className="muted">{unsaved === "" ? "Saving…" : "Saved"}</span>;
  return (
    <span className="failed" role="alert">
      Not saved. {unsaved}
    </span>
  );
}

function FileButtons({ name, lab, source }: { name: TaskName; lab: Lab; source: string }) {
  const picker = useRef<HTMLInputElement>(null);
  function replace(fresh: string, what: string): void {
    editDraft(name, fresh);
    const run = () => {
      editDraft(name, source);
      inform("Your code is back.");
    };
    inform(`The editor now has ${what}.`, { label: "Undo", run });
  }
  async function load({ target }: React.ChangeEvent<HTMLInputElement>): Promise<void> {
    const file = target.files?.[0];
    if (file) await readSource(file).then((text) => replace(text, file.name), report);
    target.value = "";
  }
  return (
    <div className="button-row">
      <input ref={picker} type="file" aria-label="Your source file" hidden onChange={load} />
      <IconButton
        icon={FolderOpen}
        className="quiet"
        label="Load a file that you edit elsewhere"
        onClick={() => picker.current?.click()}
      />
      <IconButton
        icon={Download}
        className="quiet"
        label={`Download ${lab.name}`}
        onClick={() => download(lab.name, source)}
      />
      <IconButton
        icon={RotateCcw}
        className="quiet"
        label="Start over from the starter code"
        disabled={source === lab.starter}
        onClick={() => replace(lab.starter, "the starter code")}
      />
    </div>
  );
}

export default function LabEditor({ name, lab }: { name: TaskName; lab: Lab }) {
  const work = useWork(name);
  const source = sourceOf(lab, work);
  const editor = useRef<CodeEditorHandle>(null);
  const header = useHeader();
  const solution = work.solution?.source ?? null;
  const [wanted, setBeside] = useState<Beside>("nothing");
  useEffect(() => {
    if (solution !== null) setBeside("solution");
  }, [solution]);
  const beside = wanted === "solution" && solution === null ? "nothing" : wanted;
  const reference = beside === "header" ? (header ?? "// Loading…") : (solution ?? "");

  const { compilation } = work;
  const marks = useMemo(
    () =>
      (compilation?.diagnostics ?? [])
        .slice(0, MOST_FINDINGS)
        .flatMap(({ line, ...rest }) => (line === null ? [] : [{ line, ...rest }])),
    [compilation],
  );
  const hasFailed = compilation?.diagnostics.some(({ severity }) => severity === "error");
  const runTests = () => check(name, { source });

  return (
    <section className="lab" aria-label="Editor">
      <div className="lab-bar">
        <h2>
          <code>{lab.name}</code>
        </h2>
        <Saving {...work} />
        <FileButtons name={name} lab={lab} source={source} />
        <Segmented
          label="Beside your code"
          choices={solution === null ? BESIDE.slice(0, -1) : BESIDE}
          value={beside}
          onChange={setBeside}
        />
      </div>
      <div className="lab-editors">
        <CodeEditor
          ref={editor}
          label="Your code"
          file={{ id: 0, source }}
          language={C}
          marks={marks}
          onChange={(text) => text !== source && editDraft(name, text)}
          onRun={runTests}
        />
        {beside !== "nothing" && (
          <CodeEditor
            label={beside === "header" ? "pagewalk.h" : "Model solution"}
            file={{ id: reference.length, source: reference }}
            language={C}
            marks={NO_MARKS}
            onRun={runTests}
          />
        )}
      </div>
      {compilation?.output ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
        <section className="lab-findings" aria-label="The compiler’s findings" tabIndex={0}>
          <Verdict
            compilation={{ ...compilation, app: hasFailed ? null : lab.name }}
            goTo={(line, column) => editor.current?.goTo(line, column)}
          />
        </section>
      ) : (
        <p className="lab-keys muted">
          <kbd>Ctrl Enter</kbd> runs the tests. <kbd>Esc</kbd> and then <kbd>Tab</kbd> leaves the
          editor.
        </p>
      )}
    </section>
  );
}
