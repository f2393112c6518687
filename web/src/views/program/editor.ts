// The console's line, with completion and history.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  completionKeymap,
} from "@codemirror/autocomplete";
import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { EditorView, keymap, placeholder, tooltips } from "@codemirror/view";
import { callsOf, groupsOf } from "../../api/application";
import { submit, useConsole } from "../../store/console";
import { usePreferences } from "../../store/preferences";
import { getPage } from "../../store/store";
import { CONSTANTS } from "../../wire/schema";
import { callSiteAt, constantsWith } from "./signature";
import { boundValues, typeWanted } from "./values";

export interface Editor {
  /** Sends what is typed, or else `line`. */
  submit(stepInto: boolean, line?: string): void;
  destroy(): void;
}

function complete(context: CompletionContext) {
  const word = context.matchBefore(/\w*/);
  if (!word || /^\d/.test(word.text) || (!word.text && !context.explicit)) return null;
  const isInName = context.state.sliceDoc(0, word.from).split('"').length % 2 === 0;
  if (isInName) return null;
  const { scene, status } = getPage();
  const known = callsOf(status);
  const groups = groupsOf(known);
  const site = callSiteAt(context.state.sliceDoc(0, word.from), known);
  const param = site ? known[site.name]?.params[site.argument] : undefined;
  const calls = Object.entries(site ? {} : known).map(([label, { params, group }]) => ({
    label,
    section: word.text ? undefined : { name: group, rank: groups.indexOf(group) },
    apply: params.length ? `${label}(` : `${label}()`,
    detail: `(${params.map(({ name }) => name).join(", ")})`,
  }));
  const names = (scene ? boundValues(scene) : []).map(({ label, about, type }) => ({
    label,
    detail: about,
    boost: param && type === typeWanted(param) ? 2 : 1,
  }));
  // The constants are listed with the common ones first, and stay in that order.
  const constants = constantsWith(param?.choices ?? "", CONSTANTS).map((label, index) => ({
    label,
    boost: -Math.min(index + 1, 99),
  }));
  const options: Completion[] = [
    ...calls,
    ...names,
    ...(site || word.text.length > 1 ? constants : []),
  ];
  return { from: word.from, options, validFor: /^\w{2,}$/ };
}

export function createEditor(parent: HTMLElement, onCursor: (before: string) => void): Editor {
  // How many lines back in the history the editor is, and what was typed before going there.
  let recalled = 0;
  let draft = "";

  function setText(text: string): void {
    const changes = { from: 0, to: view.state.doc.length, insert: text };
    view.dispatch({ changes, selection: { anchor: text.length } });
  }

  function recall(by: number): boolean {
    const lines = usePreferences.getState().history;
    if (recalled === 0) draft = view.state.doc.toString();
    recalled = Math.max(0, Math.min(recalled + by, lines.length));
    setText(recalled === 0 ? draft : (lines.at(-recalled) ?? ""));
    return true;
  }

  /** Pasted lines run in turn. What the machine refuses stays, with the cursor at the mistake. */
  async function send(stepInto: boolean): Promise<void> {
    const lines = view.state.doc
      .toString()
      .split("\n")
      .filter((line) => line.trim());
    recalled = 0;
    if (lines.length === 0) return view.focus();
    setText("");
    for (const [index, line] of lines.entries()) {
      if (await submit(line, stepInto && index === lines.length - 1)) {
        if (!useConsole.getState().reply?.failed || index === lines.length - 1) continue;
        return setText(lines.slice(index + 1).join("\n"));
      }
      setText(lines.slice(index).join("\n"));
      const column = useConsole.getState().reply?.column;
      if (column) view.dispatch({ selection: { anchor: Math.min(column - 1, line.length) } });
      return view.focus();
    }
    // The arrow keys step only outside the editor.
    if (stepInto) view.contentDOM.blur();
  }

  const handled = (action: () => unknown) => () => {
    action();
    return true;
  };
  const view = new EditorView({
    parent,
    extensions: [
      autocompletion({
        override: [complete],
        icons: false,
        defaultKeymap: false,

        interactionDelay: 0,
      }),
      history(),
      keymap.of([
        { key: "Enter", run: handled(() => send(false)), shift: handled(() => send(true)) },
        { key: "Tab", run: acceptCompletion },
        ...completionKeymap,
        { key: "ArrowUp", run: () => recall(1) },
        { key: "ArrowDown", run: () => recall(-1) },
        { key: "Escape", run: handled(() => view.contentDOM.blur()) },
        ...historyKeymap,
        ...standardKeymap,
      ]),
      tooltips({ position: "fixed" }),
      placeholder("A call; Tab completes"),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Call to run", tabindex: "0" }),
      EditorView.updateListener.of(({ state, docChanged, selectionSet, transactions }) => {
        if (docChanged || selectionSet) onCursor(state.sliceDoc(0, state.selection.main.head));
        if (transactions.some((each) => each.isUserEvent("input")))
          useConsole.setState({ reply: null });
      }),
    ],
  });
  return {
    submit(stepInto, line) {
      if (line && view.state.doc.length === 0) setText(line);
      void send(stepInto);
    },
    destroy: () => view.destroy(),
  };
}
