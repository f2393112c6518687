import { createContext, useContext } from "react";
import { frameAddress } from "../../kernel/frames";
import type { Selection } from "../../kernel/place";
import { select } from "../../store/store";

/** Where a click goes: to the page's own selection, unless a drawing keeps one for itself. */
export const Selecting = createContext<(selection: Selection | null) => void>(select);

export function useSelect() {
  const choose = useContext(Selecting);
  return {
    address: (value: bigint) => choose({ kind: "address", value }),
    frame: (number: number) => choose({ kind: "frame", value: frameAddress(number) }),
    bucket: (bucket: number) => choose({ kind: "bucket", value: BigInt(bucket) }),
  };
}
