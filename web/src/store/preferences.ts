// What this browser remembers: the theme, the size of the type and of the panes, and the history.

import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { BenchTab } from "./bench";

export type Theme = "light" | "dark";

interface Preferences {
  /** Null follows the system. */
  theme: Theme | null;
  largeType: boolean;
  history: string[];
  /** gdb's part of the page's width, and the terminal's and the stacks' parts of its height. */
  gdbShares: { width: number; terminal: number; inspector: number };
  /** The workbench's part of the page's width, and the results' part of its height. */
  benchWidths: Partial<Record<BenchTab, number>>;
  resultsShare: number;
  /** The same for what lies below an application, and below a scenario. */
  appShares: { calls: number; header: number };
  reviewShare: number;
}

const BENCH_WIDTHS = { script: 0.54, app: 0.43, scenario: 0.45 };

export function useBenchWidth(tab: BenchTab): number {
  return usePreferences(({ benchWidths }) => benchWidths[tab] ?? BENCH_WIDTHS[tab]);
}

export const usePreferences = create<Preferences>()(
  persist(
    (): Preferences => ({
      theme: null,
      largeType: false,
      history: [],
      gdbShares: { width: 0.43, terminal: 0.28, inspector: 0.24 },
      benchWidths: {},
      resultsShare: 0.5,
      appShares: { calls: 0.4, header: 0.55 },
      reviewShare: 0.23,
    }),
    {
      name: "pagewalk",
      version: 1,
    },
  ),
);

/** The look in effect. Drawings are laid out in sixteenths of a rem, which is `scale` pixels. */
export const useLook = create<{ theme: Theme; scale: number }>(() => ({
  theme: "light",
  scale: 1,
}));

export function applyPreferences(): void {
  const root = document.documentElement;
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  function apply(): void {
    const { theme: chosen, largeType } = usePreferences.getState();
    const theme = chosen ?? (systemIsDark.matches ? "dark" : "light");
    root.dataset.theme = theme;
    root.dataset.type = largeType ? "large" : "normal";
    useLook.setState({ theme, scale: Number.parseFloat(getComputedStyle(root).fontSize) / 16 });
  }
  systemIsDark.addEventListener("change", apply);
  usePreferences.subscribe(apply);
  apply();
}
