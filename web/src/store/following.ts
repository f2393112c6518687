// The picture of a script's machine. It lies over the page's own, which stays as it is.
// It only reads, and asks at its own pace: a sweep may open machines faster than they can be drawn.

import { create } from "zustand";
import { machineApi } from "../api/client";
import type { LeaseNews } from "../api/scripts";
import type { Status } from "../api/types";
import { readKernel } from "../kernel/kernel";
import { Recording } from "../trace/recording";
import { Table } from "../wire/table";
import { closeBench, useBench } from "./bench";
import { type Watch, watchOf } from "./live";
import { pause } from "./navigation";
import { buildScene, type Scene } from "./scene";
import { usePage } from "./store";

/** Drawing slows the script, so after each picture the page rests several times as long. */
const REST_FACTOR = 3;
const LEAST_REST_MS = 250;
const LONGEST_IDLE_REST_MS = 1000;
/** Machines that work side by side take turns no faster than this. */
const DWELL_MS = 1500;

export interface Followed {
  scene: Scene;
  status: Status;
  /** The script's first machine is 1. */
  number: number;
  isClosed: boolean;
  /** Set while the machine runs freely. */
  watch: Watch | null;
}

export const useFollowed = create<{ followed: Followed | null }>(() => ({ followed: null }));

function sceneOf(recording: Recording): Scene | null {
  const { followedSelection } = useBench.getState();
  return recording.kernel && buildScene(recording, recording.kernel, "call", followedSelection);
}

function coverOwnPicture(): void {
  const { tab, isFollowing: wasFollowing } = useBench.getState();
  const isFollowing = useFollowed.getState().followed !== null && tab === "script";
  if (isFollowing === wasFollowing) return;
  if (isFollowing) pause();
  useBench.setState({ isFollowing, followedSelection: null });
}

useFollowed.subscribe(coverOwnPicture);
useBench.subscribe(({ followedSelection }, before) => {
  coverOwnPicture();
  const { followed } = useFollowed.getState();
  const isNew = followed && followedSelection !== before.followedSelection;
  const scene = isNew && sceneOf(followed.scene.recording);
  if (scene) useFollowed.setState({ followed: { ...followed, scene } });
});
// Whoever opens a machine wants to see it. The script goes on.
usePage.subscribe(({ opening }, before) => {
  if (opening && !before.opening && useBench.getState().isFollowing) closeBench();
});

/** A churn has no steps until it ends, but its kernel can be read between its slices. */
function isUnrecorded({ job, replay_ended_by }: Status): boolean {
  return job !== null && replay_ended_by === "workload";
}

async function snapshotOf(status: Status): Promise<Recording> {
  const recording = new Recording(machineApi(status.id), status);
  recording.kernel = readKernel(new Table((await recording.api.stateAt()).entities));
  return recording;
}

export class Follower {
  private news: LeaseNews | null = null;
  /** When each machine was first heard of, in that order. */
  private readonly born = new Map<string, number>();
  private recording: Recording | null = null;
  private shownSince = 0;
  private idleRest = LEAST_REST_MS;
  private timer: number | undefined;
  private isStopped = false;

  hear(news: LeaseNews): void {
    this.news = news;
    for (const id of news.machines) if (!this.born.has(id)) this.born.set(id, performance.now());
    const { followed } = useFollowed.getState();
    if (followed && !followed.isClosed && !news.machines.includes(followed.status.id))
      useFollowed.setState({ followed: { ...followed, isClosed: true } });
    if (news.latest) this.timer ??= window.setTimeout(() => this.look());
  }

  /** The last picture stays until `clear`. */
  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  clear(): void {
    useFollowed.setState({ followed: null });
  }

  private async look(): Promise<void> {
    const began = performance.now();
    const id = this.choose();
    // The script may close a machine at any moment. Its last picture then stays.
    const isNews = id !== null && (await this.draw(id).catch(() => false));
    this.idleRest =
      isNews || !id ? LEAST_REST_MS : Math.min(1.2 * this.idleRest, LONGEST_IDLE_REST_MS);
    const busyRest = isNews ? REST_FACTOR * (performance.now() - began) : 0;
    if (!this.isStopped)
      this.timer = window.setTimeout(() => this.look(), Math.max(this.idleRest, busyRest));
  }

  private choose(): string | null {
    if (document.hidden || useBench.getState().tab !== "script") return null;
    const { followed } = useFollowed.getState();
    const dwells = followed && !followed.isClosed && performance.now() - this.shownSince < DWELL_MS;
    return dwells ? followed.status.id : (this.news?.latest ?? null);
  }

  private async draw(id: string): Promise<boolean> {
    const status = await machineApi(id).status();
    const { followed } = useFollowed.getState();
    const isSame = followed?.status.id === id;
    if (isSame && status.revision === followed.status.revision) return false;
    // Every machine begins empty. Unless it stays so, showing that would only flicker.
    const isBlank = status.steps === 0 && status.activity === "idle";
    const age = performance.now() - (this.born.get(id) ?? 0);
    if (!isSame && isBlank && age < DWELL_MS) return false;
    const recording = await (isUnrecorded(status) ? snapshotOf(status) : this.latestOf(status));
    if (this.isStopped) return false;
    const scene = sceneOf(recording);
    if (!scene) return false;
    if (!isSame) this.shownSince = performance.now();
    const isClosed = !this.news?.machines.includes(id);
    const watch =
      status.live && watchOf(status, status.live, scene.kernel, followed?.watch ?? null);
    const number = [...this.born.keys()].indexOf(id) + 1;
    useFollowed.setState({ followed: { scene, status, number, isClosed, watch } });
    return true;
  }

  /** Going on from the last picture needs only the steps since. */
  private async latestOf(status: Status): Promise<Recording> {
    if (this.recording?.status.id !== status.id)
      this.recording = new Recording(machineApi(status.id), status);
    const { recording } = this;
    recording.status = status;
    const move = await recording.prepare(status.steps);
    if (!this.isStopped) move();
    return recording;
  }
}
