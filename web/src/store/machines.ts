// Which machine the page shows: starting, replacing and finding one again.

import { hasStatus, machineApi, messageOf, server } from "../api/client";
import { listen } from "../api/events";
import type { Example, LogOptions, Status } from "../api/types";
import { Recording } from "../trace/recording";
import { DETAILS } from "../wire/steps";
import { formatLink, LINK_VERSION, type Link, oneOf, parseLink } from "./link";
import { pause, receiveStatus, seek } from "./navigation";
import { defaultDetail, getPage, LAYERS, redraw, setPage, usePage, VIEWS } from "./store";

const TOO_MANY = 429;
/** Rewriting the address costs the browser a frame's time, and it refuses to do so very often. */
const LINK_PAUSE_MS = 320;

let stopListening = () => {};

async function attach(status: Status, link?: Link): Promise<void> {
  const recording = new Recording(machineApi(status.id), status);
  const position = link?.position ?? status.steps;
  (await recording.prepare(position))();
  recording.followsLive = position >= status.steps;

  const wish = status.program?.view;
  const view =
    link?.view ?? oneOf(VIEWS, wish?.name) ?? (status.program ? "kernel" : getPage().view);
  const detail = link?.detail ?? oneOf(DETAILS, wish?.detail) ?? defaultDetail(view);
  const layers = LAYERS.filter((layer) => wish?.layers?.includes(layer) ?? true);
  pause();
  stopListening();
  redraw({ recording, view, detail, layers, selection: link?.selection ?? null });
  stopListening = listen(recording.api, {
    onStatus: (news) => receiveStatus(recording, news),
    onConnection: (connection) => connection !== getPage().connection && setPage({ connection }),
    onGone: () => void replaceGoneMachine(),
  });
}

/** A scenario that nobody has started holds no work, so its machine may make room. */
function isUnused({ program, calls, id }: Status): boolean {
  return program?.kind === "scenario" && calls === 0 && id !== getPage().status?.id;
}

async function createWithRoom(create: () => Promise<Status>): Promise<Status> {
  try {
    return await create();
  } catch (error) {
    const spare = hasStatus(error, TOO_MANY) && (await server.machines()).find(isUnused);
    if (!spare) throw error;
    await machineApi(spare.id).remove();
    return create();
  }
}

/** The old machine goes only once the new one runs, so a bad file loses nothing. */
async function replaceMachine(label: string, create: () => Promise<Status>): Promise<boolean> {
  if (getPage().opening) return false;
  const old = getPage().recording;
  const retry = () => void replaceMachine(label, create);
  setPage({ opening: { label, done: 0, total: 0 }, notice: null, dialog: null });
  try {
    await attach(await createWithRoom(create));
    // It may be gone already, which is just as good.
    old?.api.remove().catch(() => {});
    return true;
  } catch (error) {
    if (hasStatus(error, TOO_MANY)) setPage({ dialog: { name: "machines", retry } });
    const action = hasStatus(error, 400, 413) ? undefined : { label: "Try again", run: retry };
    setPage({ notice: { tone: "error", text: messageOf(error), action } });
    return false;
  } finally {
    setPage({ opening: null });
  }
}

export function openExample({ name, title }: Example): Promise<boolean> {
  return replaceMachine(`Opening “${title}”`, () => server.openExample(name));
}

export function newMachine(cores: number, memory: string): Promise<boolean> {
  return replaceMachine("Booting a machine", () => server.create({ cores, memory }));
}

export function openFile(file: File, options: LogOptions = { cores: null, touch: false }) {
  const label = `Opening ${file.name}`;
  const onProgress = (done: number) => setPage({ opening: { label, done, total: file.size } });
  return replaceMachine(label, () => server.upload(file, options, onProgress));
}

async function loadExamples(): Promise<Example[]> {
  if (getPage().examples.length === 0) setPage({ examples: await server.examples() });
  return getPage().examples;
}

export function openFirstExample(): Promise<boolean> {
  return replaceMachine("Booting a machine", async () => {
    const [first] = await loadExamples();
    return first ? server.openExample(first.name) : server.create({});
  });
}

async function replaceGoneMachine(): Promise<void> {
  setPage({ connection: "open" });
  if (!(await openFirstExample())) return;
  const text =
    "That machine is gone: it was stopped, or the server was restarted. This is a new one.";
  setPage({ notice: { tone: "info", text } });
}

/** Shows a machine that is already running, and leaves the present one as it is. */
export async function showMachine(id: string, link?: Link): Promise<void> {
  try {
    await attach(await machineApi(id).status(), link);
    setPage({ dialog: null, notice: null });
  } catch (error) {
    if (hasStatus(error, 404)) return replaceGoneMachine();
    const action = { label: "Try again", run: () => void showMachine(id, link) };
    setPage({ notice: { tone: "error", text: messageOf(error), action } });
  }
}

async function followLink(): Promise<void> {
  const link = parseLink(location.hash);
  const { status, view, detail } = getPage();
  if (!link.machine) {
    if (!status) await openFirstExample();
  } else if (link.machine === status?.id) {
    redraw({ view: link.view ?? view, detail: link.detail ?? detail, selection: link.selection });
    await seek(link.position ?? status.steps);
  } else {
    await showMachine(link.machine, link);
  }
  if (link.version > LINK_VERSION) {
    const text = "This link comes from a newer pagewalk. Parts of it may have been left out.";
    setPage({ notice: { tone: "info", text } });
  }
}

function writeLink(): void {
  const { status, scene, view, detail, selection } = getPage();
  if (!status || !scene) return;
  const link = { machine: status.id, position: scene.position, view, detail, selection };
  history.replaceState(null, "", formatLink(link));
}

/** A new machine goes into the address at once, and a new place when the user pauses. */
function keepLinkCurrent(): void {
  let timer: number | undefined;
  usePage.subscribe((now, before) => {
    if (now.scene === before.scene) return;
    clearTimeout(timer);
    const isNew = now.scene?.recording !== before.scene?.recording;
    timer = window.setTimeout(writeLink, isNew ? 0 : LINK_PAUSE_MS);
  });
}

export async function start(): Promise<void> {
  keepLinkCurrent();
  window.addEventListener("hashchange", followLink);
  await followLink();
  // Without examples the menu is only shorter, and whatever went wrong has been reported.
  await loadExamples().catch(() => {});
}
