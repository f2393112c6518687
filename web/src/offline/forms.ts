// A sandboxed iframe blocks a form before its handler runs. No form here sends anything.

function submit(event: Event, form: HTMLFormElement | null): void {
  if (!form || event.defaultPrevented) return;
  event.preventDefault();
  form.dispatchEvent(new Event("submit", { bubbles: true, cancelable: true }));
}

export function submitFormsByScript(): void {
  document.addEventListener("click", (event) => {
    const button = event.target instanceof Element && event.target.closest("[type=submit]");
    if (button) submit(event, button.closest("form"));
  });
  document.addEventListener("keydown", (event) => {
    const { key, target, isComposing } = event;
    if (key === "Enter" && !isComposing && target instanceof HTMLInputElement)
      submit(event, target.form);
  });
}
