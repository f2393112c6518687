// Keeps a machine's status coming, and reconnects when the socket drops.

import { hasStatus, type MachineApi } from "./client";
import type { Status } from "./types";

export type Connection = "open" | "lost" | "denied";

interface Listener {
  onStatus(status: Status): void;
  onConnection(connection: Connection): void;
  onGone(): void;
}

const RETRY_MS = 1000;

/** Returns a function that stops listening. */
export function listen(api: MachineApi, listener: Listener): () => void {
  let socket: WebSocket;
  let timer: number | undefined;
  let stopped = false;

  function connect(): void {
    socket = new WebSocket(api.eventsUrl());
    socket.onmessage = (event) => {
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
    if (outcome instanceof Error) {
      listener.onConnection(hasStatus(outcome, 401, 403) ? "denied" : "lost");
    } else {
      listener.onConnection("open");
      listener.onStatus(outcome);
    }
    timer = window.setTimeout(connect, RETRY_MS);
  }

  connect();
  return () => {
    stopped = true;
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.close();
  };
}
