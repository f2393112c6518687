// The workbench beside the picture. Only this much of it is loaded with the page.

import { create } from "zustand";
import type { Selection } from "../kernel/place";

export const BENCH_TABS = ["script", "app", "scenario"] as const;
export type BenchTab = (typeof BENCH_TABS)[number];

/** The first is what a new file gets. */
export const EXTENSIONS = {
  script: [".py"],
  app: [".c", ".cc", ".cpp", ".cxx"],
  scenario: [".yaml", ".yml", ".json"],
} as const;

/** The machine's calls, or the text that it was opened with. */
export type ScenarioStart = "calls" | "opened";

interface Bench {
  /** Null while the workbench is closed. */
  tab: BenchTab | null;
  /** Grows whenever the editor should take the keyboard. */
  summons: number;
  /** Files that wait for their tab to load. */
  arrivals: File[];
  /** What the Scenario tab is to open, once it has loaded. */
  scenarioStart: ScenarioStart | null;
  isScriptRunning: boolean;
  /** A script's machine covers the picture of the page's own. */
  isFollowing: boolean;
  followedSelection: Selection | null;
}

export const useBench = create<Bench>(() => ({
  tab: null,
  summons: 0,
  arrivals: [],
  scenarioStart: null,
  isScriptRunning: false,
  isFollowing: false,
  followedSelection: null,
}));

export function openBench(tab: BenchTab): void {
  useBench.setState(({ summons }) => ({ tab, summons: summons + 1 }));
}

export function editScenario(scenarioStart: ScenarioStart): void {
  useBench.setState({ scenarioStart });
  openBench("scenario");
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
  // A scenario is for running, unless its editor is in sight.
  const isEditing = useBench.getState().tab === "scenario";
  const sources = files.filter(
    (file) => tabFor(file) && (isEditing || tabFor(file) !== "scenario"),
  );
  editFiles(sources);
  return files.filter((file) => !sources.includes(file));
}

export function editFiles(sources: File[]): void {
  const tab = sources.map(tabFor).at(-1);
  useBench.setState(({ arrivals }) => ({ arrivals: [...arrivals, ...sources] }));
  if (tab) openBench(tab);
}
