// Help about a name, for any language: on hover, and while its arguments are typed.

import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { EditorView, hoverTooltip, showTooltip, type Tooltip } from "@codemirror/view";

export interface Help {
  /** The declaration up to its parameters, and after them. */
  before: string;
  parameters: readonly string[] | null;
  after: string;
  /** It may have code between backticks. */
  doc: string;
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const created = Object.assign(document.createElement(tag), { className });
  created.append(...children);
  return created;
}

export function drawHelp({ before, parameters, after, doc }: Help, active = -1): HTMLElement {
  const list = parameters?.flatMap((text, index) => [
    index > 0 ? ", " : "",
    element("span", index === active ? "active" : "", text),
  ]);
  const prose = doc
    .split("`")
    .map((piece, index) => (index % 2 ? element("code", "", piece) : piece));
  return element(
    "div",
    "signature name-help",
    element("code", "", before, ...(list ? ["(", ...list, ")"] : []), after),
    element("p", "", ...prose),
  );
}

export interface Helper {
  /** For the name that ends at a position. */
  nameBefore(state: EditorState, end: number): Help | null;
  /** For the call whose arguments a position lies in. They begin at `start`. */
  callAround(state: EditorState, at: number): { help: Help; start: number; active: number } | null;
}

const hideSignature = StateEffect.define<null>();

/** Typing in a call shows its signature, until the cursor is moved or Escape is pressed. */
export function helpFrom(helper: Helper): Extension {
  function signatureAt(state: EditorState): Tooltip | null {
    const { head, empty } = state.selection.main;
    const site = empty && helper.callAround(state, head);
    if (!site) return null;
    const pos = Math.max(site.start, state.doc.lineAt(head).from);
    return { pos, above: true, create: () => ({ dom: drawHelp(site.help, site.active) }) };
  }

  function helpAt({ state }: EditorView, position: number): Tooltip | null {
    const word = state.wordAt(position);
    const help = word && helper.nameBefore(state, word.to);
    if (!help) return null;
    return { pos: word.from, end: word.to, above: true, create: () => ({ dom: drawHelp(help) }) };
  }

  const signatures = StateField.define<Tooltip | null>({
    create: () => null,
    update(shown, transaction) {
      if (transaction.effects.some((effect) => effect.is(hideSignature))) return null;
      if (transaction.isUserEvent("input") || transaction.isUserEvent("delete"))
        return signatureAt(transaction.state);
      return transaction.selection || transaction.docChanged ? null : shown;
    },
    provide: (field) => showTooltip.from(field),
  });
  return [
    signatures,
    hoverTooltip(helpAt),
    EditorView.focusChangeEffect.of(() => hideSignature.of(null)),
    EditorView.domEventObservers({
      keydown: ({ key }, view) =>
        key === "Escape" && view.dispatch({ effects: hideSignature.of(null) }),
    }),
  ];
}
