// C and C++ for the editor, with the names of pagewalk.h: completion, signatures, and help on hover.

import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  snippetCompletion,
} from "@codemirror/autocomplete";
import { cpp, cppLanguage } from "@codemirror/lang-cpp";
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { useEffect, useState } from "react";
import { HEADER_PATH } from "../../api/builds";
import { type HeaderName, libraryNamesIn, namesInHeader } from "../../application/header";
import { drawHelp, type Help, helpFrom } from "../../widgets/code/help";
import { CALLS, CONSTANTS, ERRORS } from "../../wire/schema";
import { callSiteAt } from "../program/signature";
import { useSourceFile } from "../step/sourceFiles";

/** So many characters before the cursor are searched for the call that it lies in. */
const LOOK_BACK = 600;
const LITERALS = /\/\/.*|\/\*[\s\S]*?\*\/|(["'])(?:\\.|(?!\1)[^\\\n])*\1?/g;
const IN_LITERAL = /Comment|String|CharLiteral/;

let known = new Map<string, HeaderName>();

/** The header only names these, and the console's calls say more about most of them. */
function standardNames(header: string): HeaderName[] {
  const plain = { before: "", after: "", parameters: null, doc: "" };
  const functions = libraryNamesIn(header).map((label): HeaderName => {
    const { params, about = "As in the C library." } = CALLS[label] ?? {};
    const parameters = params?.map(({ name }) => name) ?? null;
    return { ...plain, label, kind: "function", parameters, doc: about };
  });
  const flags = Object.keys(CONSTANTS).filter((name) => /^(PROT|MAP|MADV|MREMAP)_/.test(name));
  const errors = Object.keys(ERRORS).filter((name) => name.startsWith("E"));
  const constants = [...flags, "MAP_FAILED", ...errors].map(
    (label): HeaderName => ({ ...plain, label, kind: "constant", doc: ERRORS[label]?.about ?? "" }),
  );
  return [...functions, ...constants];
}

/** The text of the shown machine's pagewalk.h. An editor knows its names once this has it. */
export function useHeader(): string | null {
  const fetched = useSourceFile(HEADER_PATH).file?.text;
  const [header, setHeader] = useState<string | null>(null);
  if (fetched !== undefined && fetched !== header) setHeader(fetched);
  useEffect(() => {
    const names = header === null ? [] : [...standardNames(header), ...namesInHeader(header)];
    if (names.length > 0) known = new Map(names.map((name) => [name.label, name]));
  }, [header]);
  return header;
}

function helpFor(name: HeaderName): Help {
  return { ...name, before: name.before + name.label };
}

function optionFor(name: HeaderName, startsLine: boolean): Completion {
  const { label, kind, before, parameters } = name;
  const detail = parameters?.map((each) => /[\w.]+$/.exec(each)).join(", ");
  const option = {
    label,
    detail: detail === undefined ? undefined : `(${detail})`,
    info: name.doc || before ? () => drawHelp(helpFor(name)) : undefined,
    boost: kind === "constant" ? -1 : 0,
  };
  // A hook counts only if it is declared as in the header.
  return kind === "hook" && startsLine
    ? snippetCompletion(`${before}${label}(${parameters?.join(", ")}) {\n\t\${}\n}`, option)
    : option;
}

const codeOf = (text: string) => text.replace(LITERALS, (literal) => " ".repeat(literal.length));

function complete(context: CompletionContext): CompletionResult | null {
  const { state, pos, explicit } = context;
  const word = context.matchBefore(/\w*/);
  if (!word || /^\d/.test(word.text) || (word.text.length < 2 && !explicit)) return null;
  if (IN_LITERAL.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
  const lineStart = state.doc.lineAt(pos).from;
  const isMember = /(\.|->)$/.test(state.sliceDoc(lineStart, word.from));
  const elsewhere = codeOf(`${state.sliceDoc(0, word.from)} ${state.sliceDoc(pos)}`);
  const own = [...new Set(elsewhere.match(/\b[A-Za-z_]\w{2,}/g))]
    .filter((label) => isMember || !known.has(label))
    .map((label) => ({ label }));
  const declared = isMember ? [] : [...known.values()];
  const options = declared.map((name) => optionFor(name, word.from === lineStart));
  return { from: word.from, options: [...options, ...own], validFor: /^\w*$/ };
}

function nameBefore(state: EditorState, end: number): Help | null {
  const word = state.wordAt(end);
  const name = word && known.get(state.sliceDoc(word.from, word.to));
  const isCode = !IN_LITERAL.test(syntaxTree(state).resolveInner(end, -1).name);
  return name && isCode ? helpFor(name) : null;
}

function callAround(state: EditorState, at: number) {
  const from = state.doc.lineAt(Math.max(0, at - LOOK_BACK)).from;
  const statement = codeOf(state.sliceDoc(from, at)).split(/[;{}]/).at(-1) ?? "";
  const site = callSiteAt(statement, Object.fromEntries(known));
  const name = site && known.get(site.name);
  if (!site || !name?.parameters) return null;
  const start = at - statement.length + statement.lastIndexOf(site.name);
  return { help: helpFor(name), start, active: site.argument };
}

export const C = [
  cpp(),
  cppLanguage.data.of({ autocomplete: complete }),
  helpFrom({ nameBefore, callAround }),
];
