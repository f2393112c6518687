import type { ReactNode } from "react";
import type { Notice } from "../../store/store";

export function Banner({
  tone,
  text,
  action,
  children,
}: Omit<Notice, "text"> & { text: ReactNode; children?: ReactNode }) {
  return (
    <div className={`banner ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <span>{text}</span>
      {action && (
        <button type="button" className="button" onClick={() => action.run()}>
          {action.label}
        </button>
      )}
      {children}
    </div>
  );
}
