// Python for the editor, with the client's names: completion, signatures, and help on hover.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { python, pythonLanguage } from "@codemirror/lang-python";
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { type ClientName, fetchClientNames } from "../../api/scripts";
import { activeParameter, Names, parametersOf } from "../../script/names";
import { getPage } from "../../store/store";
import { drawHelp, type Help, helpFrom } from "../../widgets/code/help";
import { CALLS, CONSTANTS } from "../../wire/schema";

let known: ClientName[] = [];

/** Without them, the editor still completes Python's own words. */
export async function loadClientNames(): Promise<void> {
  known = await fetchClientNames().catch(() => known);
}

const namesIn = (state: EditorState) => new Names(known, state.doc.toString());

function helpFor(name: ClientName): Help {
  const { label, signature, doc } = name;
  const isCalled = signature?.startsWith("(");
  const result = / -> .*$/.exec(signature?.slice(signature.lastIndexOf(")")) ?? "")?.[0] ?? "";
  return {
    before: label,
    parameters: isCalled ? parametersOf(name) : null,
    after: isCalled ? result : (signature ?? ""),
    doc: doc ?? "",
  };
}

function optionFor(name: ClientName): Completion {
  const parameters = parametersOf(name).flatMap((each) => /^\w+/.exec(each) ?? []);
  const detail = name.signature?.startsWith("(") ? `(${parameters.join(", ")})` : undefined;
  // The many constants would bury the functions.
  return {
    label: name.label,
    detail,
    info: () => drawHelp(helpFor(name)),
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

export const PYTHON = [
  python(),
  pythonLanguage.data.of({ autocomplete: complete }),
  helpFrom({
    nameBefore(state, end) {
      const name = namesIn(state).nameBefore(end);
      return name ? helpFor(name) : null;
    },
    callAround(state, at) {
      const site = namesIn(state).callAround(at);
      return (
        site && { help: helpFor(site.callee), start: site.start, active: activeParameter(site) }
      );
    },
  }),
];
