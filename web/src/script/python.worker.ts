// Runs one script in Pyodide. Each run has a worker of its own, so none sees what another left.

import type { loadPyodide, PyodideAPI } from "pyodide";
import { version } from "pyodide/package.json";
import type { Order, Report, ScriptEvent } from "./events";
import { Pace } from "./pace";

/** vite.config.ts puts Pyodide's files beside this one. */
const PYODIDE = new URL(`pyodide-${version}/`, location.href).href;
const CLIENT_PATH = "/home/pyodide/client";

let run: (...args: unknown[]) => void;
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

/** Starting Python takes seconds, and restoring its memory from that moment a tenth as long. */
async function startPython(snapshot: Uint8Array | null): Promise<PyodideAPI> {
  const module: { loadPyodide: typeof loadPyodide } = await import(
    /* @vite-ignore */ `${PYODIDE}pyodide.mjs`
  );
  const start = snapshot ? { _loadSnapshot: snapshot } : { _makeSnapshot: true };
  return module.loadPyodide({ indexURL: PYODIDE, stdin: () => null, ...start });
}

async function prepare(baseUrl: string, given: Uint8Array | null): Promise<void> {
  const [python, client] = await Promise.all([startPython(given), fetchClient(baseUrl)]);
  const snapshot = given ? null : python.makeMemorySnapshot();
  python.unpackArchive(client, "zip", { extractDir: CLIENT_PATH });
  python.runPython(`import sys; sys.path.insert(0, "${CLIENT_PATH}")`);
  run = python.pyimport("pagewalk.client.browser").run;
  report({ type: "ready", snapshot });
}

self.onmessage = async ({ data: order }: MessageEvent<Order>) => {
  try {
    if (order.type === "prepare") await prepare(order.baseUrl, order.snapshot);
    else run(order.source, order.filename, order.baseUrl, order.lease, emit);
  } catch (error) {
    report({ type: "broken", message: (error as Error).message ?? String(error) });
  }
};
