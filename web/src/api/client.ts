// The routes of docs/http.md. Every address is relative, so the page works under a prefix.

import type { RawChange, RawStep } from "../wire/steps";
import type { Entities } from "../wire/table";
import type { TerminalSize } from "./gdb";
import { gdbKey } from "./gdbKey";
import type {
  Call,
  CallReply,
  Comparison,
  Example,
  Line,
  LogOptions,
  Settings,
  Status,
  Variation,
} from "./types";

export const UNREACHABLE = 0;
export const TOO_MANY = 429;
/** What JupyterHub answers for a server that does not run. */
export const STOPPED_BY_HUB = 424;

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly column: number | null = null,
    /** The whole refusal, which may have more to say. */
    readonly reply: object = {},
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function unreachable(): ApiError {
  return new ApiError("The server does not answer. Is pagewalk still running?", UNREACHABLE);
}

function refusal(status: number, text: string): ApiError {
  if (status === STOPPED_BY_HUB)
    return new ApiError("The hub has stopped your server. Reload the page to start it.", status);
  try {
    const reply = JSON.parse(text);
    if (typeof reply.message === "string")
      return new ApiError(reply.message, status, reply.column, reply);
  } catch {
    // A proxy in between may answer with a page of its own.
  }
  return new ApiError(`The server answered ${status}. Its terminal may say why.`, status);
}

function encoded(body: unknown): RequestInit {
  if (body === undefined) return {};
  return body instanceof Blob
    ? { body, headers: { "Content-Type": "application/octet-stream" } }
    : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
}

async function send(method: string, path: string, body?: unknown) {
  let response: Response;
  let text: string;
  try {
    response = await fetch(`api/${path}`, { method, ...encoded(body) });
    text = await response.text();
  } catch {
    throw unreachable();
  }
  if (!response.ok) throw refusal(response.status, text);
  return { text, headers: response.headers };
}

async function fetchText(method: string, path: string, body?: unknown): Promise<string> {
  return (await send(method, path, body)).text;
}

/** A download, with the name that the server gives it. */
export async function fetchFile(path: string): Promise<{ name?: string; text: string }> {
  const { text, headers } = await send("GET", path);
  const disposition = headers.get("Content-Disposition") ?? "";
  const encodedName = disposition.match(/filename\*=utf-8''([^;]+)/i)?.[1];
  const plainName = disposition.match(/filename="([^"]+)"/)?.[1];
  return { name: encodedName ? decodeURIComponent(encodedName) : plainName, text };
}

export async function request<T>(method: string, path: string, body?: unknown): Promise<T> {
  return JSON.parse(await fetchText(method, path, body));
}

/** Leaves out what is not given. A list becomes its items, joined by commas. */
function queryOf(parameters: object): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  const query = String(new URLSearchParams(given.map(([key, value]) => [key, String(value)])));
  return query && `?${query}`;
}

/** Uses XMLHttpRequest, since fetch cannot report how much has been sent. */
function upload(file: File, options: LogOptions, onProgress: (sent: number) => void) {
  const query = queryOf({
    name: file.name,
    cores: options.cores ?? undefined,
    touch: options.touch || undefined,
  });
  return new Promise<Status>((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    xhr.open("POST", `api/open${query}`);
    xhr.setRequestHeader("Content-Type", "application/octet-stream");
    xhr.upload.onprogress = (event) => onProgress(event.loaded);
    xhr.onerror = () =>
      reject(new Error(`${file.name} could not be sent. Is it a file, and is pagewalk running?`));
    xhr.onload = () => {
      if (xhr.status < 300) resolve(JSON.parse(xhr.responseText));
      else reject(refusal(xhr.status, xhr.responseText));
    };
    xhr.send(file);
  });
}

export const server = {
  examples: () => request<Example[]>("GET", "examples"),
  openExample: (name: string, variation: Variation = {}) =>
    request<Status>("POST", `examples/${encodeURIComponent(name)}${queryOf(variation)}`),
  machines: () => request<Status[]>("GET", "machines"),
  create: (settings: Partial<Settings>) => request<Status>("POST", "machines", settings),
  gdb: () => request<{ available: boolean; reason: string | null }>("GET", "gdb"),
  upload,
};

export function machineApi(id: string) {
  const base = `machines/${encodeURIComponent(id)}`;
  const socketUrl = (route: string) =>
    new URL(`api/${base}/${route}`, document.baseURI).href.replace(/^http/, "ws");
  const windowOf =
    <T>(route: string, key: string) =>
    async (start: number, count: number) => {
      const path = `${base}/${route}?start=${start}&count=${count}`;
      const reply = await request<{ start: number } & Record<string, unknown>>("GET", path);
      return { start: reply.start, items: reply[key] as T[] };
    };
  return {
    status: () => request<Status>("GET", base),
    remove: () => fetchText("DELETE", base),
    call: (text: string, core: number, hold: boolean) =>
      request<CallReply>("POST", `${base}/calls`, { do: text, core, hold }),
    advance: (detail: string, core?: number) =>
      request<Status>("POST", `${base}/advance`, { detail, core }),
    check: () => request<{ violations: string[] }>("GET", `${base}/check`),
    branch: (step: number) => request<Status>("POST", `${base}/branch`, { step }),
    twin: (variation: Variation) => request<Status>("POST", `${base}/twin`, variation),
    compare: (other: string, step?: number, otherStep?: number) =>
      request<Comparison>(
        "GET",
        `${base}/compare${queryOf({ with: other, step, with_step: otherStep })}`,
      ),
    journal: (step?: number) => fetchText("GET", `${base}/journal${queryOf({ step })}`),
    diskUrl: () => `api/${base}/disk`,
    exportPage: (wishes: object) => fetchText("GET", `${base}/export${queryOf(wishes)}`),
    startWorkload: (name: string, count: number) =>
      request<Status>("POST", `${base}/workload`, { name, count }),
    runProcess: () => request<Status>("POST", `${base}/process/run`),
    nextCall: () => request<Status>("POST", `${base}/process/next`),
    pauseWorkload: () => request<Status>("POST", `${base}/pause`),
    /** The position after the latest change to a key's fields that lies before `before`. */
    lastChange: (fieldPrefix: string, key: string, before: number) =>
      request<{ step: number | null }>(
        "GET",
        `${base}/last_change${queryOf({ field_prefix: fieldPrefix, key, before })}`,
      ),
    explore: (preemptions: number, maxSchedules: number) =>
      request<Status>("POST", `${base}/explore`, { preemptions, max_schedules: maxSchedules }),
    stopExploring: () => fetchText("DELETE", `${base}/explore`),
    openFinding: () => request<Status>("POST", `${base}/explore/open`),
    source: (path: string) => fetchText("GET", `${base}/source/${path}`),
    sources: () => request<string[]>("GET", `${base}/source`),
    cancel: () => request<Status>("POST", `${base}/cancel`),
    stateAt: (step?: number) =>
      request<{ entities: Entities }>("GET", `${base}/state${queryOf({ step })}`),
    halt: () => request<{ step: number; changes: RawChange[] | null }>("GET", `${base}/halt`),
    steps: windowOf<RawStep>("steps", "steps"),
    calls: windowOf<Call>("calls", "calls"),
    lines: windowOf<Line>("program", "lines"),
    eventsUrl: () => socketUrl("events"),
    gdbUrl: (options: TerminalSize & { step?: number }) =>
      socketUrl(`gdb${queryOf({ ...options, key: gdbKey() })}`),
  };
}

export type MachineApi = ReturnType<typeof machineApi>;
