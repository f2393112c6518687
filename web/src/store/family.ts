// The branches and twins of the machine that the page shows.

import { create } from "zustand";
import { server } from "../api/client";
import type { Status } from "../api/types";
import { familyOf, letterFor } from "../race/family";
import { getPage } from "./store";

export interface Member {
  letter: string;
  status: Status;
}

export const useFamily = create<{ members: Member[] }>(() => ({ members: [] }));

let latestRequest = 0;

function memberWith(id: string | null | undefined): Member | undefined {
  return useFamily.getState().members.find(({ status }) => status.id === id);
}

export function isInFamily(id: string): boolean {
  return memberWith(id) !== undefined;
}

export function letterOf(id: string | null | undefined): string | undefined {
  return memberWith(id)?.letter;
}

/** A member keeps its letter when another is discarded. */
function withLetters(machines: Status[]): Member[] {
  const taken = new Set(machines.map(({ id }) => letterOf(id)));
  let next = 0;
  function unusedLetter(): string {
    while (taken.has(letterFor(next))) next++;
    return letterFor(next++);
  }
  return machines.map((status) => ({ status, letter: letterOf(status.id) ?? unusedLetter() }));
}

export async function refreshFamily(): Promise<void> {
  const request = ++latestRequest;
  // A server that does not answer has a banner already.
  const machines = await server.machines().catch(() => null);
  const id = getPage().status?.id;
  if (machines && id && request === latestRequest)
    useFamily.setState({ members: withLetters(familyOf(id, machines)) });
}
