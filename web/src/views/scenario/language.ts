// YAML for the editor, completing the keys of the JSON Schema and the words of the call language.

import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  snippetCompletion,
} from "@codemirror/autocomplete";
import { yaml, yamlLanguage } from "@codemirror/lang-yaml";
import { indentUnit } from "@codemirror/language";
import { authoringApi } from "../../api/authoring";
import { type Rules, rulesAt, spotAfter } from "../../scenario/keys";
import { SKELETONS } from "../../scenario/templates";
import { CALLS, CONSTANTS, ERRORS, PROBES } from "../../wire/schema";

const HOLD_CALLS = ["do", "steps", "setup", "together"];
/** pagewalk writes these itself. */
const NOT_OFFERED = ["lesson"];

let schema: Rules | null = null;

function keyOption([label, { description, type }]: [string, Rules], endsLine: boolean): Completion {
  const option = { label, info: description, boost: 1 };
  const skeleton = endsLine && SKELETONS[label];
  if (skeleton) return snippetCompletion(skeleton, option);
  return { ...option, apply: endsLine && type === "array" ? `${label}:` : `${label}: ` };
}

function wordsFor(key: string): Completion[] {
  const calls = Object.entries(CALLS).map(([label, { params, about }]) => ({
    label,
    detail: `(${params.map(({ name }) => name).join(", ")})`,
    info: about,
  }));
  const plain = (labels: string[]) => labels.map((label) => ({ label }));
  if (HOLD_CALLS.includes(key)) return [...calls, ...plain(Object.keys(CONSTANTS))];
  if (key === "expect") return plain(["ok", ...Object.keys(ERRORS)]);
  if (key === "until")
    return Object.entries(PROBES).map(([label, { title }]) => ({ label, detail: title }));
  return key === "allow" ? calls : [];
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const { state, pos, explicit } = context;
  const word = context.matchBefore(/(?:\w[\w-]*)?/);
  const spot = word && spotAfter(state.sliceDoc(0, word.from));
  if (!spot || (!explicit && !/^[a-z]./i.test(word.text))) return null;
  schema ??= await authoringApi.schema().catch(() => null);
  const allowed = schema ? rulesAt(schema, spot.path) : [];
  const endsLine = state.sliceDoc(pos, state.doc.lineAt(pos).to).trim() === "";
  const keys = allowed
    .flatMap(({ properties }) => Object.entries(properties ?? {}))
    .filter(([key]) => !NOT_OFFERED.includes(key))
    .map((entry) => keyOption(entry, endsLine));
  const choices = allowed.flatMap((rules) => rules.enum ?? []).map((label) => ({ label }));
  const values = [...choices, ...wordsFor(spot.path.at(-1) ?? "")];
  const options = [...(spot.takesKey ? keys : []), ...(spot.takesValue ? values : [])];
  return { from: word.from, options, validFor: /^[\w-]*$/ };
}

export const SCENARIO = [
  yaml(),
  indentUnit.of("  "),
  yamlLanguage.data.of({ autocomplete: complete }),
];
