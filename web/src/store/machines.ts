// Which machine the page shows: starting, replacing and finding one again.

import { hasStatus, machineApi, messageOf, server, TOO_MANY } from "../api/client";
import { listen } from "../api/events";
import type { Example, LogOptions, Settings, Status } from "../api/types";
import { Recording } from "../trace/recording";
import { DETAILS } from "../wire/steps";
import { useBench } from "./bench";
import { isInFamily, refreshFamily, useFamily } from "./family";
import { formatLink, LINK_VERSION, type Link, oneOf, parseLink } from "./link";
import { pause, receiveStatus, seek } from "./navigation";
import { defaultDetail, getPage, LAYERS, redraw, setPage, usePage, VIEWS } from "./store";

/** Rewriting the address costs the browser a frame's time, and it refuses to do so very often. */
const LINK_PAUSE_MS = 320;

let stopListening = () => {};

/** Shows a machine. What `link` leaves open is as its scenario wishes. */
export async function attach(status: Status, link?: Partial<Link>): Promise<Recording> {
  const recording = new Recording(machineApi(status.id), status);
  const position = link?.position ?? status.steps;
  (await recording.prepare(position))();
  recording.followsLive = position >= status.steps;

  const wish = status.program?.view;
  const view =
    link?.view ??
    oneOf(VIEWS, wish?.name) ??
    (status.program || status.process ? "kernel" : getPage().view);
  const detail = link?.detail ?? oneOf(DETAILS, wish?.detail) ?? defaultDetail(view);
  const layers = LAYERS.filter((layer) => wish?.layers?.includes(layer) ?? true);
  pause();
  stopListening();
  // A workload that nobody watches would only keep the processors busy.
  const left = getPage().recording;
  if (left?.status.activity === "free" && left.status.id !== status.id)
    left.api.pauseWorkload().catch(() => {});
  const { selection = null, rival = null } = link ?? {};
  const tool = status.activity === "free" ? "live" : (link?.tool ?? null);
  redraw({ recording, view, detail, layers, selection, tool, rival });
  stopListening = listen(recording.api, {
    onStatus: (news) => receiveStatus(recording, news),
    onConnection: (connection) => connection !== getPage().connection && setPage({ connection }),
    onGone: () => void replaceGoneMachine(),
  });
  void refreshFamily();
  return recording;
}

/** A scenario that nobody has started holds no work, so its machine may make room. */
function isUnused({ program, calls, id, exploration }: Status): boolean {
  const isShown = id === getPage().status?.id || isInFamily(id);
  return program?.kind === "scenario" && calls === 0 && !exploration && !isShown;
}

export async function createWithRoom<T>(create: () => Promise<T>): Promise<T> {
  try {
    return await create();
  } catch (error) {
    const spare = hasStatus(error, TOO_MANY) && (await server.machines()).find(isUnused);
    if (!spare) throw error;
    await machineApi(spare.id).remove();
    return create();
  }
}

/** Shows `label` while a machine is being made, and a way on if that fails. */
export async function whileOpening(label: string, open: () => Promise<unknown>): Promise<boolean> {
  if (getPage().opening) return false;
  const retry = () => void whileOpening(label, open);
  setPage({ opening: { label, done: 0, total: 0 }, notice: null, dialog: null });
  try {
    await open();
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

/** The old machine goes only once the new one runs, so a bad file loses nothing. Branches stay. */
function replaceMachine(
  label: string,
  create: () => Promise<Status>,
  link?: Partial<Link>,
): Promise<boolean> {
  return whileOpening(label, async () => {
    const old = getPage().recording;
    const hasBranches = useFamily.getState().members.length > 1;
    await attach(await createWithRoom(create), link);
    // It may be gone already, which is just as good.
    if (!hasBranches) old?.api.remove().catch(() => {});
  });
}

export function openExample({ name, title }: Example): Promise<boolean> {
  return replaceMachine(`Opening “${title}”`, () => server.openExample(name));
}

export function newMachine(settings: Settings): Promise<boolean> {
  const { cores, memory, design, bugs, app, kernel, fit, superblock_size } = settings;
  const create = () =>
    server.create({ cores, memory, design, bugs, app, kernel, fit, superblock_size });
  return replaceMachine("Booting a machine", create, {
    tool: getPage().tool === "live" ? "live" : null,
  });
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
export async function showMachine(id: string, link?: Partial<Link>): Promise<void> {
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
  useBench.setState({ tab: link.bench });
  if (!link.machine) {
    if (!status) await openFirstExample();
  } else if (link.machine === status?.id) {
    const { selection, rival } = link;
    const tool = status.activity === "free" ? "live" : link.tool;
    redraw({ view: link.view ?? view, detail: link.detail ?? detail, selection, tool, rival });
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
  const { status, scene, view, detail, selection, tool } = getPage();
  if (!status || !scene) return;
  const rival = tool === "compare" ? getPage().rival : null;
  const link = {
    machine: status.id,
    position: scene.position,
    view,
    detail,
    selection,
    tool,
    rival,
    bench: useBench.getState().tab,
  };
  history.replaceState(null, "", formatLink(link));
}

/** A new machine goes into the address at once, and a new place when the user pauses. */
function keepLinkCurrent(): void {
  let timer: number | undefined;
  usePage.subscribe((now, before) => {
    if (now.scene === before.scene && now.tool === before.tool && now.rival === before.rival)
      return;
    clearTimeout(timer);
    const isNew = now.scene?.recording !== before.scene?.recording;
    timer = window.setTimeout(writeLink, isNew ? 0 : LINK_PAUSE_MS);
  });
  useBench.subscribe(({ tab }, before) => tab !== before.tab && writeLink());
}

export async function start(): Promise<void> {
  keepLinkCurrent();
  window.addEventListener("hashchange", followLink);
  await followLink();
  // Without examples the menu is only shorter, and whatever went wrong has been reported.
  await loadExamples().catch(() => {});
}
