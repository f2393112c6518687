// Errors and warnings in the editor: a tinted line with its message below it.

import { type EditorState, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

/** Lines and columns count from 1. */
export interface Mark {
  severity: "error" | "warning" | "note";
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

class Message extends WidgetType {
  constructor(private readonly mark: Mark) {
    super();
  }

  override toDOM(): HTMLElement {
    const { severity, message } = this.mark;
    const element = document.createElement("div");
    element.className = `mark-message ${severity}`;
    element.textContent = message.slice(0, LONGEST_MESSAGE);
    return element;
  }
}

function decorate(state: EditorState, marks: readonly Mark[]): DecorationSet {
  const ranges = marks.flatMap((mark) => {
    const at = offsetOf(state.doc, mark.line, mark.column);
    const line = state.doc.lineAt(at);
    const end = Math.min(Math.max(state.wordAt(at)?.to ?? 0, at + 1), line.to);
    const underline = Decoration.mark({ class: `marked-word ${mark.severity}` });
    return [
      Decoration.line({ class: `marked-line ${mark.severity}`, mark }).range(line.from),
      ...(mark.column && end > at ? [underline.range(at, end)] : []),
      Decoration.widget({ widget: new Message(mark), block: true, side: 1 }).range(line.to),
    ];
  });
  return Decoration.set(ranges, true);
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
