// The routes for writing scenarios and lessons.

import type { SourceFile } from "../files/shelf";
import type { Rules } from "../scenario/keys";
import { fetchFile, request } from "./client";

export interface Problem {
  message: string;
  line: number | null;
  column: number | null;
}

export interface Outline {
  title: string;
  lines: number;
  predictions: number;
  tasks: number;
  solutions: number;
  mistakes: number;
  params: Record<string, number>;
}

export interface Review {
  problems: Problem[];
  /** Null if the text cannot be read. */
  outline: Outline | null;
  students: number;
}

async function sourceAt(machine: string, route: string): Promise<SourceFile> {
  const { name, text } = await fetchFile(`machines/${encodeURIComponent(machine)}/${route}`);
  return { name: name ?? "scenario.yaml", source: text };
}

export const authoringApi = {
  calls: (machine: string) => sourceAt(machine, "scenario"),
  opened: (machine: string) => sourceAt(machine, "scenario/opened"),
  schema: () => request<Rules>("GET", "scenario/schema"),
  check: (source: string) => request<Review>("POST", "scenario/check", new Blob([source])),
  rehearse: (source: string) => request<Review>("POST", "scenario/rehearse", new Blob([source])),
};
