export function focusMainAction(): void {
  document.querySelector<HTMLElement>(".lesson-main")?.focus();
}

export function focusConsole(): void {
  document.querySelector<HTMLElement>(".console .cm-content")?.focus();
}
