import type { Tally } from "../../api/types";

/** What is counted for each call and in total. A step is a probe passed, be it recorded or folded. */
export const COUNTS: { key: keyof Tally; name: string; about: string }[] = [
  {
    key: "probes",
    name: "Steps",
    about: "Probes that the calls passed, folded ones too. It is no measure of time.",
  },
  {
    key: "lock_waits",
    name: "Lock waits",
    about: "Times that a core found a lock taken and had to wait",
  },
  {
    key: "shootdowns",
    name: "Shootdowns",
    about: "Times that a core made the others flush their TLBs",
  },
  { key: "faults", name: "Faults", about: "Page faults" },
];

export const SIDES = [0, 1] as const;
