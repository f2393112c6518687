// Keeps a fresh Python ready in a worker, so that a run starts at once.

import type { Order, Report, ScriptEvent, Snapshot } from "./events";

/** By then a script has booted its first machine, and starting the next Python delays it least. */
const NEXT_AFTER_MS = 1500;

let snapshot: Snapshot | null = null;
let spare: Promise<Worker> | null = null;

const baseUrl = () => new URL(".", document.baseURI).href;
const order = (worker: Worker, message: Order) => worker.postMessage(message);

function startWorker(): Promise<Worker> {
  const worker = new Worker(new URL("./python.worker.ts", import.meta.url), { type: "module" });
  return new Promise((resolve, reject) => {
    function fail(cause: string): void {
      worker.terminate();
      spare = null;
      reject(new Error(`Python could not be loaded. ${cause}`));
    }
    worker.onerror = ({ message }) =>
      fail(message ?? "Is pagewalk still running? If it was updated, reload the page.");
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if (data.type === "broken") fail(data.message);
      if (data.type !== "ready") return;
      snapshot ??= data.snapshot;
      resolve(worker);
    };
    order(worker, { type: "prepare", baseUrl: baseUrl(), snapshot });
  });
}

export function preparePython(): Promise<Worker> {
  spare ??= startWorker();
  return spare;
}

/** A failure is reported by the run that needs this Python. */
export function prepareQuietly(): void {
  preparePython().catch(() => {});
}

export interface Job {
  source: string;
  filename: string;
  lease: string;
}

/** Uses up a worker of `preparePython`. Returns the function that ends it, whatever it is doing. */
export function runIn(worker: Worker, job: Job, onEvent: (event: ScriptEvent) => void): () => void {
  spare = null;
  const timer = window.setTimeout(prepareQuietly, NEXT_AFTER_MS);
  function crash(message: string): void {
    const place = { line: null, column: null, traceback: "" };
    onEvent({ type: "error", name: "Python crashed", message, ...place });
  }
  worker.onerror = ({ message }) => crash(message);
  worker.onmessage = ({ data }: MessageEvent<Report>) => {
    if (data.type === "broken") crash(data.message);
    else if (data.type !== "ready") onEvent(data);
  };
  order(worker, { type: "run", baseUrl: baseUrl(), ...job });
  return () => {
    worker.onmessage = worker.onerror = null;
    worker.terminate();
    clearTimeout(timer);
    prepareQuietly();
  };
}
