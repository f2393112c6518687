// Runs one script in Pyodide. Each run has a worker of its own, so none sees what another left.

import type { loadPyodide, PyodideAPI } from "pyodide";
import type { PyCallable } from "pyodide/ffi";
import { version } from "pyodide/package.json";
import type { Order, Report, ScriptEvent, Snapshot } from "./events";
import { Pace } from "./pace";

/** vite.config.ts puts Pyodide's files beside this one. */
const PYODIDE = new URL(`pyodide-${version}/`, location.href).href;
const CLIENT_PATH = "/home/pyodide/client";
const RUNNER = "pagewalk.client.browser";

let run: PyCallable;
const pace = new Pace();

const report = (message: Report) => postMessage(message);

function emit(json: string): void {
  const event: ScriptEvent = JSON.parse(json);
  const due = pace.admit(event.type, json.length, performance.now());
  // Only shared memory would let a worker sleep, and that needs an isolated origin.
  while (performance.now() < due);
  report(event);
}

async function fetchClient(baseUrl: string): Promise<ArrayBuffer> {
  const response = await fetch(`${baseUrl}api/client.zip`);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.arrayBuffer();
}

/** Starting Python and importing the client take seconds. Restoring their memory is far quicker. */
async function startPython(memory: Uint8Array | undefined): Promise<PyodideAPI> {
  const module: { loadPyodide: typeof loadPyodide } = await import(
    /* @vite-ignore */ `${PYODIDE}pyodide.mjs`
  );
  const origin = memory ? { _loadSnapshot: memory } : { _makeSnapshot: true };
  return module.loadPyodide({ indexURL: PYODIDE, ...origin });
}

async function prepare(baseUrl: string, given: Snapshot | null): Promise<void> {
  const [python, client] = await Promise.all([
    startPython(given?.memory),
    given?.client ?? fetchClient(baseUrl),
  ]);
  python.unpackArchive(client, "zip", { extractDir: CLIENT_PATH });
  if (!given)
    python.runPython(`import sys; sys.path.insert(0, "${CLIENT_PATH}"); import ${RUNNER}`);
  const snapshot = given ? null : { memory: python.makeMemorySnapshot(), client };
  // Otherwise every run would draw the same numbers, as it would not in a terminal.
  python.runPython("import random; random.seed()");
  run = python.pyimport(RUNNER).run;
  report({ type: "ready", snapshot });
}

/** Where the browser can suspend WebAssembly, `time.sleep` spares the processor and asyncio works. */
function start(...args: unknown[]): unknown {
  return "Suspending" in WebAssembly ? run.callPromising(...args) : run(...args);
}

self.onmessage = async ({ data: order }: MessageEvent<Order>) => {
  try {
    if (order.type === "prepare") await prepare(order.baseUrl, order.snapshot);
    else await start(order.source, order.filename, order.baseUrl, order.lease, emit);
  } catch (error) {
    report({ type: "broken", message: (error as Error).message ?? String(error) });
  }
};
