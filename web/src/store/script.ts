// Running a script: its Python, its lease on machines, and what it has shown.

import { create } from "zustand";
import { messageOf } from "../api/client";
import { type Lease, openLease } from "../api/scripts";
import type { OpenFile } from "../files/shelf";
import type {
  ErrorEvent,
  PlotEvent,
  ProgressEvent,
  ScriptEvent,
  TableEvent,
  TextEvent,
} from "../script/events";
import { NO_OUTPUT, type Output, withEvents } from "../script/output";
import { preparePython, runIn } from "../script/python";
import { useBench } from "./bench";
import { Follower } from "./following";
import { receiveKept } from "./kept";

const DRAW_EVERY_MS = 80;

export type Ending =
  | { type: "done" | "stopped" }
  | ErrorEvent
  /** The script is not to blame. */
  | { type: "failure"; message: string };

interface ScriptState {
  phase: "idle" | "loading" | "running" | "ending";
  /** As it was when it was run. */
  file: OpenFile | null;
  output: Output;
  progress: ProgressEvent | null;
  ending: Ending | null;
  startedAt: number;
  seconds: number;
}

const BEFORE_A_RUN = { output: NO_OUTPUT, progress: null, ending: null, startedAt: 0, seconds: 0 };

export const useScript = create<ScriptState>(() => ({
  phase: "idle",
  file: null,
  ...BEFORE_A_RUN,
}));

useScript.subscribe(({ phase }, before) => {
  if (phase !== before.phase) useBench.setState({ isScriptRunning: phase !== "idle" });
});

class Run {
  private readonly follower = new Follower();
  private lease: Promise<Lease> | null = null;
  private endPython = () => {};
  private unshown: (TextEvent | TableEvent | PlotEvent)[] = [];
  private progress: ProgressEvent | null = null;
  private timer: number | undefined;
  private ended: Promise<void> | null = null;

  constructor(private readonly file: OpenFile) {}

  async start(): Promise<void> {
    const { file, follower } = this;
    const fail = (error: unknown) => void this.end({ type: "failure", message: messageOf(error) });
    useScript.setState({ phase: "loading", file, ...BEFORE_A_RUN });
    try {
      this.lease = openLease((news) => follower.hear(news), fail);
      const [lease, worker] = await Promise.all([this.lease, preparePython()]);
      if (this.ended) return;
      const job = { source: file.source, filename: file.name, lease: lease.id };
      this.endPython = runIn(worker, job, (event) => this.hear(event));
      useScript.setState({ phase: "running", startedAt: performance.now() });
    } catch (error) {
      fail(error);
    }
  }

  end(ending: Ending): Promise<void> {
    this.ended ??= this.tidyUp(ending);
    return this.ended;
  }

  private hear(event: ScriptEvent): void {
    if (event.type === "done" || event.type === "error") return void this.end(event);
    if (event.type === "progress") this.progress = event.done < event.total ? event : null;
    else this.unshown.push(event);
    this.timer ??= window.setTimeout(() => this.show(), DRAW_EVERY_MS);
  }

  private show(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const events = this.unshown.splice(0);
    const { progress } = this;
    useScript.setState(({ output }) => ({ output: withEvents(output, events), progress }));
  }

  private async tidyUp(ending: Ending): Promise<void> {
    this.endPython();
    this.follower.stop();
    this.progress = null;
    this.show();
    const { startedAt } = useScript.getState();
    const seconds = startedAt && (performance.now() - startedAt) / 1000;
    useScript.setState({ phase: "ending", ending, seconds });
    const lease = await this.lease?.catch(() => null);
    await receiveKept((await lease?.end()) ?? [], this.file.id);
    this.follower.clear();
    useScript.setState({ phase: "idle" });
  }
}

let current: Run | null = null;

/** A run that is just being cleared away is waited for. */
export async function runScript(file: OpenFile): Promise<void> {
  if (useScript.getState().phase === "ending") await stopScript();
  if (useScript.getState().phase !== "idle") return;
  current = new Run(file);
  await current.start();
}

export async function stopScript(): Promise<void> {
  await current?.end({ type: "stopped" });
}
