// The workbench beside the picture. Only this much of it is loaded with the page.

import { create } from "zustand";
import type { Selection } from "../kernel/place";

export const BENCH_TABS = ["script", "app"] as const;
export type BenchTab = (typeof BENCH_TABS)[number];

/** The first is what a new file gets. */
export const EXTENSIONS = {
  script: [".py"],
  app: [".c", ".cc", ".cpp", ".cxx"],
} as const;

interface Bench {
  /** Null while the workbench is closed. */
  tab: BenchTab | null;
  /** Grows whenever the editor should take the keyboard. */
  summons: number;
  /** Files that wait for their tab to load. */
  arrivals: File[];
  isScriptRunning: boolean;
  /** A script's machine covers the picture of the page's own. */
  isFollowing: boolean;
  followedSelection: Selection | null;
}

export const useBench = create<Bench>(() => ({
  tab: null,
  summons: 0,
  arrivals: [],
  isScriptRunning: false,
  isFollowing: false,
  followedSelection: null,
}));

export function openBench(tab: BenchTab): void {
  useBench.setState(({ summons }) => ({ tab, summons: summons + 1 }));
}

export function closeBench(): void {
  useBench.setState({ tab: null });
}

/** Notepad adds `.txt` to a name unless it is told not to. */
export function withoutTextSuffix(name: string): string {
  return name.replace(/(\.\w+)\.txt$/i, "$1");
}

export function tabFor({ name }: File): BenchTab | undefined {
  const plain = withoutTextSuffix(name).toLowerCase();
  return BENCH_TABS.find((tab) => EXTENSIONS[tab].some((ending) => plain.endsWith(ending)));
}

/** Hands source files to their editors, and returns the other files. */
export function takeSources(files: File[]): File[] {
  const sources = files.filter(tabFor);
  const tab = sources.map(tabFor).at(-1);
  useBench.setState(({ arrivals }) => ({ arrivals: [...arrivals, ...sources] }));
  if (tab) openBench(tab);
  return files.filter((file) => !tabFor(file));
}
