// Building the application that is in the editor, and booting a machine with it.

import { create } from "zustand";
import { type Compilation, compile } from "../api/builds";
import { messageOf } from "../api/client";
import type { OpenFile } from "../files/shelf";
import { newMachine } from "./machines";
import { getPage } from "./store";

interface ApplicationState {
  phase: "idle" | "compiling" | "booting";
  /** As it was when it was last built. */
  file: OpenFile | null;
  compilation: Compilation | null;
  /** Why the compiler did not get to see it. */
  problem: string | null;
}

const BEFORE_A_BUILD = { compilation: null, problem: null };

export const useApplication = create<ApplicationState>(() => ({
  phase: "idle",
  file: null,
  ...BEFORE_A_BUILD,
}));

/** The new machine is like the present one, which stays if anything goes wrong. */
export async function buildAndRun(file: OpenFile): Promise<void> {
  const config = getPage().status?.config;
  if (!config || useApplication.getState().phase !== "idle") return;
  useApplication.setState({ phase: "compiling", file, ...BEFORE_A_BUILD });
  try {
    const compilation = await compile(file.name, file.source, config.kernel);
    useApplication.setState({ compilation });
    if (compilation.app === null) return;
    useApplication.setState({ phase: "booting" });
    await newMachine({ ...config, app: compilation.app });
  } catch (error) {
    useApplication.setState({ problem: messageOf(error) });
  } finally {
    useApplication.setState({ phase: "idle" });
  }
}
