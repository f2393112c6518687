import { type FormEvent, useState } from "react";
import { openPastedLink } from "../../share/links";

/** Takes someone's link, whichever server it names. */
export function LinkField() {
  const [isRefused, setRefused] = useState(false);
  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    setRefused(!openPastedLink(String(new FormData(event.currentTarget).get("link"))));
  }
  return (
    <form className="link-field" onSubmit={submit}>
      <input
        name="link"
        aria-label="A share link"
        placeholder="Or paste someone’s link"
        autoComplete="off"
        spellCheck={false}
        // A field of one line would drop the line breaks, which tell a mail's quotation marks apart.
        onPaste={(event) => {
          if (openPastedLink(event.clipboardData.getData("text"))) event.preventDefault();
        }}
      />
      <button type="submit" className="button">
        Open the link
      </button>
      {isRefused && (
        <p role="alert" className="failed">
          That is no link of pagewalk’s. One has <code>#v=</code> in it.
        </p>
      )}
    </form>
  );
}
