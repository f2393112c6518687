// Share links: making one, and rebuilding the machine of someone else's.

import { hasStatus, machineApi, request } from "../api/client";
import type { Status } from "../api/types";
import { useArrangement } from "../store/arrangement";
import { findLink, formatLink, type Link } from "../store/link";
import { attach, createWithRoom, whileOpening } from "../store/machines";
import { report, seek } from "../store/navigation";
import { getPage, inform, openDialog, setPage, usePage } from "../store/store";
import type { Recording } from "../trace/recording";
import { anchorAt, placeShown, positionOf } from "./place";

/** As on the server. A body that is much longer would be refused without a word about links. */
const LONGEST_JOURNAL = 60_000;

/** What a link needs that its reader must agree to first. */
export interface Demands {
  application: { name: string; source: string } | null;
  memory: string | null;
}

/** Without the query, which may hold a token. On a JupyterHub it leads each reader to their own. */
export function addressForOthers({ origin, pathname }: Pick<URL, "origin" | "pathname">): string {
  return origin + pathname.replace(/\/user\/[^/]+\//, "/hub/user-redirect/");
}

export async function shareLink(recording: Recording, place = placeShown()): Promise<string> {
  const { id, steps, replayable_until } = recording.status;
  const position = Math.min(place.position ?? steps, replayable_until ?? steps);
  const [{ journal }, anchor] = await Promise.all([
    request<{ journal: string }>("GET", `machines/${encodeURIComponent(id)}/link`),
    anchorAt(recording, position),
  ]);
  return addressForOthers(location) + formatLink({ ...place, position, anchor, journal });
}

async function goToPlace(recording: Recording, { anchor, position }: Link): Promise<void> {
  const target = (anchor && (await positionOf(recording, anchor))) ?? position;
  if (target !== null && recording === getPage().recording) await seek(target);
}

function afterJob(recording: Recording, action: () => void): void {
  const unsubscribe = usePage.subscribe((page) => {
    if (page.recording === recording && page.status?.job) return;
    unsubscribe();
    if (page.recording === recording) action();
  });
}

/** Any web page can lead here, so the machine that was shown stays if it holds work. */
export function openSharedLink(link: Link, trusted = false): Promise<boolean> {
  return whileOpening("Rebuilding the machine from the link", async () => {
    const journal = link.journal?.slice(0, LONGEST_JOURNAL + 1);
    const reply = await createWithRoom(() =>
      request<Status | Demands>("POST", "link", { journal, trusted }),
    );
    if (!("id" in reply)) return openDialog({ name: "trust", link, demands: reply });
    const old = getPage().recording;
    const { view, detail, layers, selection } = link;
    useArrangement.setState(link.arrangement);
    const recording = await attach(reply, { view, detail, layers, selection });
    if (old?.status.calls === 0 && old.status.steps === 0 && !old.status.parent)
      old.api.remove().catch(() => {});
    else if (old) inform("This machine comes from a link. Yours is kept.", backTo(old.status.id));
    if (reply.job) afterJob(recording, () => goToPlace(recording, link).catch(report));
    else await goToPlace(recording, link);
  });
}

function backTo(machine: string) {
  return { label: "Back to mine", run: () => location.assign(formatLink({ machine })) };
}

/** Says whether the text held a link. It may name any server, since only its `#` part counts. */
export function openPastedLink(text: string): boolean {
  const link = findLink(text);
  if (link) void follow(link);
  return link !== null;
}

/** Anywhere on the page, but for the editors and the dialogs' own fields. */
export function openLinkIfPasted(event: ClipboardEvent): void {
  const fields = "input:not(#address), textarea, [contenteditable]";
  if (event.target instanceof Element && event.target.closest(fields)) return;
  if (openPastedLink(event.clipboardData?.getData("text") ?? "")) event.preventDefault();
}

async function follow(link: Link): Promise<void> {
  openDialog(null);
  const status =
    link.journal === null &&
    (await machineApi(link.machine ?? "none")
      .status()
      .catch((error: Error) => error));
  if (!hasStatus(status, 404)) return location.assign(formatLink(link));
  const text =
    "This link only names a machine on its author’s server. Ask for the link that Share makes, which carries the machine with it.";
  setPage({ notice: { tone: "error", text } });
}
