// An editor for a whole file, in any language.

import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, Prec } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  tooltips,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from "react";
import { type Mark, marking, movedLine, offsetOf, setMarks } from "./marks";
import { type Reached, reaching, setReached } from "./reached";
import "../../styles/code-editor.css";

export interface CodeEditorHandle {
  focus(): void;
  /** Puts the cursor there, and takes the keyboard. */
  goTo(line: number, column?: number | null): void;
}

interface CodeEditorProps {
  ref?: Ref<CodeEditorHandle>;
  label: string;
  /** Another id is another file, with a cursor and an undo history of its own. */
  file: { id: number; source: string };
  /** The language, its completions and whatever else. It must not be made anew at each render. */
  language: Extension;
  /** Shown anew whenever this is another array. */
  marks: readonly Mark[];
  /** New marks scroll to their first error, unless this is set. */
  staysPut?: boolean;
  /** The line that the program has come to, which is kept in view. */
  reached?: Reached | null;
  /** Without it, the text can only be read. */
  onChange?(source: string): void;
  /** Ctrl+Enter. */
  onRun(): void;
}

const BASICS = [
  lineNumbers(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  EditorView.lineWrapping,
  history(),
  indentUnit.of("    "),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  autocompletion({ icons: false, interactionDelay: 0 }),
  search({ top: true }),
  syntaxHighlighting(classHighlighter),
  tooltips({ position: "fixed" }),
  marking,
  reaching,
  keymap.of([
    { key: "Tab", run: acceptCompletion },
    // Everything is saved already, and the browser would offer to save the page.
    { key: "Mod-s", run: () => true },
    ...closeBracketsKeymap,
    ...searchKeymap,
    ...historyKeymap,
    ...defaultKeymap,
  ]),
];

const INDENTING = [
  keymap.of([indentWithTab]),
  EditorView.contentAttributes.of({
    "aria-description": "Tab indents. Press Escape and then Tab to leave.",
  }),
];

/** The least change between two texts, so that the cursor stays where it was. */
function changeBetween(old: string, fresh: string) {
  const shorter = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === fresh[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  return { from: head, to: old.length - tail, insert: fresh.slice(head, fresh.length - tail) };
}

export function CodeEditor({ ref, label, file, language, marks, ...props }: CodeEditorProps) {
  const { reached = null } = props;
  const isReadOnly = !props.onChange;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const onChange = useEffectEvent((source: string) => props.onChange?.(source));
  const onRun = useEffectEvent(() => {
    props.onRun();
    return true;
  });
  const staysPut = useEffectEvent(() => props.staysPut);
  const currentSource = useEffectEvent(() => file.source);

  useEffect(() => {
    const created = new EditorView({ parent: host.current ?? undefined });
    view.current = created;
    return () => created.destroy();
  }, []);

  useEffect(() => {
    const extensions = [
      Prec.highest(keymap.of([{ key: "Mod-Enter", run: onRun }])),
      language,
      BASICS,
      isReadOnly ? EditorState.readOnly.of(true) : INDENTING,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onChange(state.doc.toString());
      }),
    ];
    view.current?.setState(EditorState.create({ doc: currentSource(), extensions }));
    view.current?.scrollDOM.scrollTo(0, 0);
  }, [file.id, language, label, isReadOnly]);

  // Another tab of the browser has edited the file.
  useEffect(() => {
    const shown = view.current?.state.doc.toString() ?? file.source;
    if (shown !== file.source)
      view.current?.dispatch({ changes: changeBetween(shown, file.source) });
  }, [file.source]);

  useEffect(() => {
    if (!view.current) return;
    const error = staysPut() ? undefined : marks.find(({ severity }) => severity === "error");
    const at = error && offsetOf(view.current.state.doc, error.line);
    const reveal = at === undefined ? [] : [EditorView.scrollIntoView(at, { yMargin: 60 })];
    view.current.dispatch({ effects: [setMarks.of(marks), ...reveal] });
  }, [marks]);

  useEffect(() => {
    if (!view.current) return;
    const at = reached && offsetOf(view.current.state.doc, reached.line);
    const reveal = at === null ? [] : [EditorView.scrollIntoView(at, { yMargin: 60 })];
    view.current.dispatch({ effects: [setReached.of(reached), ...reveal] });
  }, [reached, file.id]);

  useImperativeHandle(ref, () => ({
    focus: () => view.current?.focus(),
    goTo(line, column) {
      if (!view.current) return;
      const { state } = view.current;
      const anchor = offsetOf(state.doc, movedLine(state, line), column);
      const effects = EditorView.scrollIntoView(anchor, { y: "center" });
      view.current.dispatch({ selection: { anchor }, effects });
      view.current.focus();
    },
  }));

  return <div ref={host} className="code-editor" />;
}
