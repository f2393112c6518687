const MARGIN = 12;

/** Scrolls the lesson as little as shows all from `first` to `last`, or else starts with `first`. */
export function reveal(first: Element | null | undefined, last?: Element | null): void {
  const body = first?.closest(".lesson-body");
  if (!first || !body) return;
  const frame = body.getBoundingClientRect();
  const toTop = first.getBoundingClientRect().top - frame.top - MARGIN;
  const toBottom = (last ?? first).getBoundingClientRect().bottom - frame.bottom + MARGIN;
  body.scrollBy({ top: Math.min(toTop, Math.max(toBottom, 0)) });
}
