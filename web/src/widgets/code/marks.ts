// Errors and warnings in the editor: a tinted line with its message below it.

import { type EditorState, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import { group, least } from "d3-array";

const SEVERITIES = ["error", "warning", "note"] as const;

/** Lines and columns count from 1. */
export interface Mark {
  severity: (typeof SEVERITIES)[number];
  line: number;
  column?: number | null;
  message: string;
}

const LONGEST_MESSAGE = 300;

/** A place that the text does not have becomes the nearest that it has. */
export function offsetOf(text: Text, line: number, column?: number | null): number {
  const { from, to, text: content } = text.line(Math.max(1, Math.min(line, text.lines)));
  return Math.min(from + (column ? column - 1 : content.search(/\S|$/)), to);
}

/**
 * The style sheet draws the messages. As a widget between two lines they would make CodeMirror lose
 * an empty line below, whenever an input method or dictation enters several lines at once.
 */
function tint(marks: Mark[]): Decoration {
  const mark = least(marks, ({ severity }) => SEVERITIES.indexOf(severity));
  const messages = new Set(marks.map(({ message }) => `↑ ${message.slice(0, LONGEST_MESSAGE)}`));
  const attributes = { "data-message": [...messages].join("\n") };
  return Decoration.line({ class: `marked-line ${mark?.severity}`, attributes, mark });
}

function decorate(state: EditorState, marks: readonly Mark[]): DecorationSet {
  const { doc } = state;
  const byLine = group(marks, ({ line }) => doc.lineAt(offsetOf(doc, line)).from);
  const lines = [...byLine].map(([from, own]) => tint(own).range(from));
  const words = marks.flatMap(({ line, column, severity }) => {
    const at = offsetOf(doc, line, column);
    const end = Math.min(Math.max(state.wordAt(at)?.to ?? 0, at + 1), doc.lineAt(at).to);
    const underline = Decoration.mark({ class: `marked-word ${severity}` });
    return column && end > at ? [underline.range(at, end)] : [];
  });
  return Decoration.set([...lines, ...words], true);
}

/** The line that a mark for `line` has moved to since, or else `line`. */
export function movedLine(state: EditorState, line: number): number {
  for (const cursor = state.field(marking).iter(); cursor.value; cursor.next())
    if (cursor.value.spec.mark?.line === line) return state.doc.lineAt(cursor.from).number;
  return line;
}

export const setMarks = StateEffect.define<readonly Mark[]>();

/** A mark moves with its line, and goes when that line is edited. */
export const marking = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, changes, startState, state }) {
    const marks = effects.findLast((effect) => effect.is(setMarks));
    if (marks) return decorate(state, marks.value);
    if (changes.empty) return shown;
    function isUntouched(at: number): boolean {
      const { from, to } = startState.doc.lineAt(at);
      return !changes.touchesRange(from, to);
    }
    return shown.update({ filter: isUntouched }).map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
