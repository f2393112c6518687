// Starts the real server, for the browser tests, the benchmark and the screenshots.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const TOKEN = "token-of-the-browser-tests";

function environmentFor(folder: string): NodeJS.ProcessEnv {
  return {
    ...process.env,
    PAGEWALK_RUNTIME_DIR: join(folder, "run"),
    PAGEWALK_DATA_DIR: join(folder, "data"),
    XDG_STATE_HOME: folder,
  };
}

export class Server {
  private constructor(
    private readonly process: ChildProcess,
    readonly port: number,
    /** Holds its sockets and gdb's history, apart from those of any other server. */
    private readonly folder: string,
  ) {}

  /** Port 0 takes a free one. */
  static start(port = 0, ...flags: string[]): Promise<Server> {
    return Server.spawn("stdout", ["serve", "--port", String(port), "--no-browser", ...flags]);
  }

  static startWith(environment: NodeJS.ProcessEnv): Promise<Server> {
    return Server.spawn("stdout", ["serve", "--port", "0", "--no-browser"], environment);
  }

  /** Its one machine runs a Linux program, inside the kernel that PAGEWALK_OSV_KERNEL names. */
  static watch(...command: string[]): Promise<Server> {
    return Server.spawn("stderr", ["exec", "--watch", "--no-browser", ...command]);
  }

  private static async spawn(
    announcer: "stdout" | "stderr",
    options: string[],
    environment: NodeJS.ProcessEnv = {},
  ): Promise<Server> {
    const folder = mkdtempSync(join(tmpdir(), "pw-"));
    const child = spawn(`${ROOT}.venv/bin/pagewalk`, options, {
      stdio: announcer === "stdout" ? ["ignore", "pipe", "inherit"] : ["ignore", "ignore", "pipe"],
      env: { ...environmentFor(folder), ...environment, PAGEWALK_TOKEN: TOKEN },
    });
    const lines = child[announcer] as Readable;
    for await (const line of createInterface(lines)) {
      const announced = line.match(/127\.0\.0\.1:(\d+)/);
      if (!announced) continue;
      lines.resume();
      const server = new Server(child, Number(announced[1]), folder);
      await server.api("GET", "health");
      return server;
    }
    throw new Error("pagewalk serve ended before it gave its address. Run `make build` first.");
  }

  /** The link that the server prints. */
  get link(): string {
    return `http://127.0.0.1:${this.port}/?token=${TOKEN}`;
  }

  // biome-ignore lint/suspicious/noExplicitAny: replies are checked by the tests that read them
  async api(method: string, path: string, body?: unknown): Promise<any> {
    const response = await fetch(`http://127.0.0.1:${this.port}/api/${path}`, {
      method,
      headers: { Authorization: `Bearer ${TOKEN}`, "Content-Type": "application/json" },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : null;
  }

  /** Runs another `pagewalk` command, which finds this server. */
  run(...words: string[]) {
    return spawn(`${ROOT}.venv/bin/pagewalk`, words, { env: environmentFor(this.folder) });
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return;
    this.process.kill(signal);
    await once(this.process, "exit");
    rmSync(this.folder, { recursive: true, force: true });
  }
}
