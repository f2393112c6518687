// The line that the program in the editor has come to.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

export interface Reached {
  line: number;
  /** False once the program has gone on from there into other code. */
  isThere: boolean;
}

export const setReached = StateEffect.define<Reached | null>();

export const reaching = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, changes, state: { doc } }) {
    const effect = effects.findLast((each) => each.is(setReached));
    if (!effect) return shown.map(changes);
    const reached = effect.value;
    if (!reached || reached.line < 1 || reached.line > doc.lines) return Decoration.none;
    const look = Decoration.line({ class: reached.isThere ? "reached there" : "reached" });
    return Decoration.set(look.range(doc.line(reached.line).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});
