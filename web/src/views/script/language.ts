// Python for the editor, with the client's names: completion, signatures, and help on hover.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { python, pythonLanguage } from "@codemirror/lang-python";
import { syntaxTree } from "@codemirror/language";
import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { EditorView, hoverTooltip, showTooltip, type Tooltip } from "@codemirror/view";
import { type ClientName, fetchClientNames } from "../../api/scripts";
import { activeParameter, Names, parametersOf } from "../../script/names";
import { getPage } from "../../store/store";
import { CALLS, CONSTANTS } from "../../wire/schema";

let known: ClientName[] = [];

/** Without them, the editor still completes Python's own words. */
export async function loadClientNames(): Promise<void> {
  known = await fetchClientNames().catch(() => known);
}

const namesIn = (state: EditorState) => new Names(known, state.doc.toString());

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const created = Object.assign(document.createElement(tag), { className });
  created.append(...children);
  return created;
}

function describe(name: ClientName, active = -1): HTMLElement {
  const { label, signature, doc } = name;
  const parameters = parametersOf(name).flatMap((text, index) => [
    index > 0 ? ", " : "",
    element("span", index === active ? "active" : "", text),
  ]);
  const result = / -> .*$/.exec(signature?.slice(signature.lastIndexOf(")")) ?? "")?.[0] ?? "";
  const rest = signature?.startsWith("(") ? ["(", ...parameters, ")", result] : [signature ?? ""];
  const prose = (doc ?? "")
    .split("`")
    .map((piece, index) => (index % 2 ? element("code", "", piece) : piece));
  return element(
    "div",
    "signature name-help",
    element("code", "", label, ...rest),
    element("p", "", ...prose),
  );
}

function optionFor(name: ClientName): Completion {
  const parameters = parametersOf(name).flatMap((each) => /^\w+/.exec(each) ?? []);
  const detail = name.signature?.startsWith("(") ? `(${parameters.join(", ")})` : undefined;
  // The many constants would bury the functions.
  return {
    label: name.label,
    detail,
    info: () => describe(name),
    boost: name.kind === "constant" ? -1 : 0,
  };
}

/** In a string that is given to `call` or the like, the words are those of the call language. */
function callLanguage(): Completion[] {
  const calls = Object.entries(CALLS).map(([label, { params, about }]) => ({
    label,
    detail: `(${params.map(({ name }) => name).join(", ")})`,
    info: about,
  }));
  return [...calls, ...Object.keys(CONSTANTS).map((label) => ({ label, boost: -1 }))];
}

/** `**keys` are those of a machine. The page's own gives their names, and an example of each. */
function keywordsFor(parameter: string): Completion[] {
  if (parameter === "**keys") {
    const { platform: _, ...keys } = getPage().status?.config ?? {};
    return Object.entries(keys).map(([key, value]) => ({
      label: `${key}=`,
      detail: JSON.stringify(value),
      boost: 3,
    }));
  }
  const [, name, detail] = /^(\w+)=?(.*)/.exec(parameter) ?? [];
  return name ? [{ label: `${name}=`, detail, boost: 2 }] : [];
}

function optionsAt({ state, pos, explicit }: CompletionContext, from: number): Completion[] {
  const names = namesIn(state);
  const node = syntaxTree(state).resolveInner(pos, -1).name;
  if (node === "Comment") return [];
  const site = names.callAround(pos);
  const isWanted = explicit || from < pos;
  if (node.endsWith("String")) {
    const parameter = site && parametersOf(site.callee)[activeParameter(site)];
    return isWanted && /^\*?lines?\b/.test(parameter ?? "") ? callLanguage() : [];
  }
  if (state.sliceDoc(from - 1, from) === ".") return names.membersAt(from - 1).map(optionFor);
  if (!isWanted) return [];
  const line = state.sliceDoc(state.doc.lineAt(pos).from, from);
  if (/^\s*from\s+pagewalk\s+import\b/.test(line))
    return known.filter(({ owner }) => owner === "pagewalk").map(optionFor);
  if (/^\s*(import|from)\s+$/.test(line)) return [{ label: "pagewalk" }];
  const startsArgument = site && /^\w*$/.test(site.written.at(-1) ?? "");
  const keywords = startsArgument ? parametersOf(site.callee) : [];
  return [...keywords.flatMap(keywordsFor), ...names.imported().map(optionFor)];
}

function complete(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/\w*/);
  if (!word || /^\d/.test(word.text)) return null;
  const options = optionsAt(context, word.from);
  return options.length > 0 ? { from: word.from, options, validFor: /^\w*$/ } : null;
}

function signatureAt(state: EditorState): Tooltip | null {
  const { head, empty } = state.selection.main;
  const site = empty && namesIn(state).callAround(head);
  if (!site) return null;
  const pos = Math.max(site.start, state.doc.lineAt(head).from);
  return {
    pos,
    above: true,
    create: () => ({ dom: describe(site.callee, activeParameter(site)) }),
  };
}

const hideSignature = StateEffect.define<null>();

/** Typing in a call shows its signature, until the cursor is moved or Escape is pressed. */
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

function helpAt({ state }: EditorView, position: number): Tooltip | null {
  const word = state.wordAt(position);
  const name = word && namesIn(state).nameBefore(word.to);
  return name
    ? { pos: word.from, end: word.to, above: true, create: () => ({ dom: describe(name) }) }
    : null;
}

export const PYTHON = [
  python(),
  pythonLanguage.data.of({ autocomplete: complete }),
  signatures,
  hoverTooltip(helpAt),
  EditorView.focusChangeEffect.of(() => hideSignature.of(null)),
  EditorView.domEventObservers({
    keydown: ({ key }, view) =>
      key === "Escape" && view.dispatch({ effects: hideSignature.of(null) }),
  }),
];
