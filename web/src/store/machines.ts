// Which machine the page shows: starting, replacing and finding one again.

import { hasStatus, machineApi, messageOf, server, TOO_MANY } from "../api/client";
import { listen } from "../api/events";
import type { Example, LogOptions, Settings, Status } from "../api/types";
import { openLinkIfPasted, openSharedLink } from "../share/links";
import { looksOf, onNewPlace, placeShown } from "../share/place";
import { Recording } from "../trace/recording";
import { useArrangement } from "./arrangement";
import { editFiles, tabFor, useBench } from "./bench";
import { isInFamily, refreshFamily, useFamily } from "./family";
import { openLesson } from "./lessons";
import { formatLink, LINK_VERSION, type Link, parseLink } from "./link";
import { pause, receiveStatus, seek } from "./navigation";
import { getPage, redraw, setPage } from "./store";

let stopListening = () => {};

/** Shows a machine. What `link` leaves open is as its scenario wishes. */
export async function attach(status: Status, link?: Partial<Link>): Promise<Recording> {
  const recording = new Recording(machineApi(status.id), status);
  const position = link?.position ?? status.steps;
  (await recording.prepare(position))();
  recording.followsLive = position >= status.steps;

  const looks = looksOf(status, link);
  pause();
  stopListening();
  // A workload that nobody watches would only keep the processors busy.
  const left = getPage().recording;
  if (left?.status.activity === "free" && left.status.id !== status.id)
    left.api.pauseWorkload().catch(() => {});
  const rival = link?.rival ?? null;
  const tool = status.activity === "free" ? "live" : (link?.tool ?? null);
  redraw({ recording, ...looks, tool, rival });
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

/**
 * The old machine goes only once the new one runs, so a bad file loses nothing. Branches stay, and
 * so does a lesson's machine.
 */
export function replaceMachine(
  label: string,
  create: () => Promise<Status>,
  link?: Partial<Link>,
): Promise<boolean> {
  return whileOpening(label, async () => {
    const old = getPage().recording;
    const hasBranches = useFamily.getState().members.length > 1;
    await attach(await createWithRoom(create), link);
    // It may be gone already, which is just as good.
    if (!hasBranches && !old?.status.program?.lesson) old?.api.remove().catch(() => {});
  });
}

export function openExample({ name, title }: Example): Promise<boolean> {
  return replaceMachine(`Opening “${title}”`, () => server.openExample(name));
}

export function newMachine(settings: Settings): Promise<boolean> {
  const { cores, memory, design, bugs, app, kernel, fit, superblock_size, tunings } = settings;
  const { disk, resident_limit, eviction, heap, heap_size } = settings;
  const ofKernel = { cores, memory, design, bugs, app, kernel, fit, superblock_size, tunings };
  const create = () =>
    server.create({ ...ofKernel, disk, resident_limit, eviction, heap, heap_size });
  return replaceMachine("Booting a machine", create, {
    tool: getPage().tool === "live" ? "live" : null,
  });
}

export async function openFile(file: File, options: LogOptions = { cores: null, touch: false }) {
  const label = `Opening ${file.name}`;
  const onProgress = (done: number) => setPage({ opening: { label, done, total: file.size } });
  const isOpen = await replaceMachine(label, () => server.upload(file, options, onProgress));
  const { notice } = getPage();
  if (!isOpen && notice && !notice.action && tabFor(file) === "scenario") {
    const run = () => {
      setPage({ notice: null });
      editFiles([file]);
    };
    setPage({ notice: { ...notice, action: { label: "Edit it", run } } });
  }
  return isOpen;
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

/** Opens the part of a lesson that a link names. Without a machine, it names where to begin. */
async function openLessonOf({ lesson, task, machine, tool }: Partial<Link>): Promise<boolean> {
  if (!lesson) return false;
  return openLesson(lesson, task ?? (machine ? null : undefined), { tool });
}

async function replaceGoneMachine(link: Partial<Link> = linkShown()): Promise<void> {
  setPage({ connection: "open" });
  if (await openLessonOf(link)) {
    const text =
      "The lesson’s machine was stopped, so this is a new one. What you checked is saved.";
    return setPage({ notice: { tone: "info", text } });
  }
  if (!(await openFirstExample())) return;
  const text =
    "That machine is gone: it was stopped, or the server was restarted. This is a new one. Only a link from Share opens on another server.";
  setPage({ notice: { tone: "info", text } });
}

/** Shows a machine that is already running, and leaves the present one as it is. */
export async function showMachine(id: string, link?: Partial<Link>): Promise<void> {
  try {
    await attach(await machineApi(id).status(), link);
    setPage({ dialog: null, notice: null });
  } catch (error) {
    if (hasStatus(error, 404)) return replaceGoneMachine(link ?? {});
    const action = { label: "Try again", run: () => void showMachine(id, link) };
    setPage({ notice: { tone: "error", text: messageOf(error), action } });
  }
}

/** If it is refused, or must first be agreed to, the page still shows a machine. */
async function followSharedLink(link: Link): Promise<void> {
  const before = getPage().recording;
  await openSharedLink(link);
  if (getPage().recording !== before) return;
  useArrangement.setState({ present: null });
  const { notice, dialog } = getPage();
  if (before) writeLink();
  else if (await openFirstExample()) setPage({ notice, dialog });
}

async function followLinkWithoutMachine(link: Link): Promise<void> {
  if (await openLessonOf(link)) return;
  const { notice, status } = getPage();
  if (!status && (await openFirstExample())) setPage({ notice });
  if (link.tool === "course") setPage({ tool: link.tool });
}

async function followLink(): Promise<void> {
  const link = parseLink(location.hash);
  const { status, view, detail } = getPage();
  useBench.setState({
    tab: link.journal === null && !link.arrangement.present ? link.bench : null,
  });
  useArrangement.setState(link.arrangement);
  if (link.journal !== null) {
    await followSharedLink(link);
  } else if (!link.machine) {
    await followLinkWithoutMachine(link);
  } else if (link.machine === status?.id) {
    const { rival } = link;
    const tool = status.activity === "free" ? "live" : link.tool;
    const looks = {
      ...looksOf(status, link),
      view: link.view ?? view,
      detail: link.detail ?? detail,
    };
    redraw({ ...looks, tool, rival });
    await seek(link.position ?? status.steps);
  } else {
    await showMachine(link.machine, link);
  }
  if (link.version > LINK_VERSION && !getPage().notice) {
    const text = "This link comes from a newer pagewalk. Parts of it may have been left out.";
    setPage({ notice: { tone: "info", text } });
  }
}

function linkShown(): Partial<Link> {
  const { status, tool } = getPage();
  const rival = tool === "compare" ? getPage().rival : null;
  const { name: lesson, task } = status?.program?.lesson ?? {};
  const bench = useBench.getState().tab;
  return { ...placeShown(), machine: status?.id, tool, rival, bench, lesson, task };
}

function writeLink(): void {
  if (getPage().scene) history.replaceState(null, "", formatLink(linkShown()));
}

export async function start(): Promise<void> {
  onNewPlace(writeLink);
  useBench.subscribe(({ tab }, before) => tab !== before.tab && writeLink());
  document.addEventListener("paste", openLinkIfPasted);
  window.addEventListener("hashchange", followLink);
  await followLink();
  // Without examples the menu is only shorter, and whatever went wrong has been reported.
  await loadExamples().catch(() => {});
}
