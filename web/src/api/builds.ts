// The routes for the user's own applications and kernels.

import { ApiError, request } from "./client";
import type { Application } from "./types";

export interface ExampleApplication {
  name: string;
  title: string;
  description: string;
  source: string;
}

export interface Diagnostic {
  severity: "error" | "warning" | "note";
  /** Null outside the application's own file. */
  line: number | null;
  column: number | null;
  message: string;
}

export interface Compilation {
  /** The value for a machine's `app`, or null if it does not compile. */
  app: string | null;
  /** All that the compiler has said. */
  output: string;
  diagnostics: Diagnostic[];
}

type Compiled = Application & { app: string; warnings: string; diagnostics: Diagnostic[] };

export const HEADER_PATH = "guest/apps/pagewalk.h";

export const fetchExampleApplications = () => request<ExampleApplication[]>("GET", "apps");

export async function compile(
  name: string,
  source: string,
  kernel: string | null,
): Promise<Compilation> {
  try {
    const { app, warnings, diagnostics } = await request<Compiled>("POST", "apps", {
      name,
      source,
      kernel,
    });
    return { app, output: warnings, diagnostics };
  } catch (error) {
    const { output, diagnostics } = (error instanceof ApiError ? error.reply : {}) as Compilation;
    if (!diagnostics) throw error;
    return { app: null, output, diagnostics };
  }
}

/** Gives the value for a machine's `kernel`. */
export async function sendKernel(file: File): Promise<string> {
  const path = `kernels?name=${encodeURIComponent(file.name)}`;
  return (await request<{ kernel: string }>("POST", path, file)).kernel;
}
