// Keeps a machine's status coming, and reconnects when the socket drops.

import { hasStatus, type MachineApi, STOPPED_BY_HUB } from "./client";
import type { Status } from "./types";

export type Connection = "open" | "lost" | "denied" | "stopped";

interface Listener {
  onStatus(status: Status): void;
  onConnection(connection: Connection): void;
  onGone(): void;
}

const RETRY_MS = 1000;
// A hub answers for each server that it has stopped, and a class leaves many tabs open.
const SLOWEST_RETRY_MS = 30_000;

/** Returns a function that stops listening. */
export function listen(api: MachineApi, listener: Listener): () => void {
  let socket: WebSocket;
  let timer: number | undefined;
  let stopped = false;
  let lostAt: number | undefined;

  function connect(): void {
    socket = new WebSocket(api.eventsUrl());
    socket.onmessage = (event) => {
      lostAt = undefined;
      listener.onConnection("open");
      listener.onStatus(JSON.parse(event.data));
    };
    socket.onclose = diagnose;
  }

  // A closed socket does not say why. A request does.
  async function diagnose(): Promise<void> {
    const outcome = await api.status().catch((error: Error) => error);
    if (stopped) return;
    if (hasStatus(outcome, 404)) return listener.onGone();
    if (hasStatus(outcome, STOPPED_BY_HUB)) {
      listener.onConnection("stopped");
    } else if (outcome instanceof Error) {
      listener.onConnection(hasStatus(outcome, 401, 403) ? "denied" : "lost");
    } else {
      listener.onConnection("open");
      listener.onStatus(outcome);
    }
    lostAt ??= Date.now();
    const patience = Math.min((Date.now() - lostAt) / 10, SLOWEST_RETRY_MS);
    timer = window.setTimeout(connect, Math.max(RETRY_MS, patience));
  }

  connect();
  return () => {
    stopped = true;
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.close();
  };
}
