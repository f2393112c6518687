import { useEffect, useRef } from "react";

/** Brings the element into sight whenever `reason` changes to something true. */
export function useScrollTo<T extends HTMLElement>(reason: unknown) {
  const ref = useRef<T>(null);
  useEffect(() => {
    if (reason) ref.current?.scrollIntoView({ block: "nearest" });
  }, [reason]);
  return ref;
}
