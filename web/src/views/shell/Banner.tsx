import type { ReactNode } from "react";
import type { Notice } from "../../store/store";
import { Message } from "../../widgets/Message";

export function Banner({
  tone,
  text,
  action,
  children,
}: Omit<Notice, "text"> & { text: ReactNode; children?: ReactNode }) {
  return (
    <div className={`banner ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <span>{typeof text === "string" ? <Message text={text} /> : text}</span>
      {action && (
        <button type="button" className="button" onClick={() => action.run()}>
          {action.label}
        </button>
      )}
      {children}
    </div>
  );
}
