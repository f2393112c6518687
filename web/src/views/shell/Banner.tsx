import type { ReactNode } from "react";
import type { Notice } from "../../store/store";

/** The server's messages put calls between backticks. */
function withCode(text: string): ReactNode {
  return text
    .split(/`([^`]+)`/)
    .map((piece, index) => (index % 2 ? <code key={`${index} ${piece}`}>{piece}</code> : piece));
}

export function Banner({
  tone,
  text,
  action,
  children,
}: Omit<Notice, "text"> & { text: ReactNode; children?: ReactNode }) {
  return (
    <div className={`banner ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <span>{typeof text === "string" ? withCode(text) : text}</span>
      {action && (
        <button type="button" className="button" onClick={() => action.run()}>
          {action.label}
        </button>
      )}
      {children}
    </div>
  );
}
