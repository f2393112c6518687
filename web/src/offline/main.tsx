// The start of an exported page. It has no server, and may be in an iframe or have no storage.

import { createRoot } from "react-dom/client";
import { messageOf } from "../api/client";
import { looksOf, onNewPlace, placeShown } from "../share/place";
import { useArrangement } from "../store/arrangement";
import { useCourse } from "../store/course";
import { formatLink, parseLink } from "../store/link";
import { seek, stepForward } from "../store/navigation";
import { applyPreferences } from "../store/preferences";
import { redraw } from "../store/store";
import { barrierOf, commit, useGuesses } from "./lesson";
import "../styles/index.css";
import { Recording } from "../trace/recording";
import { submitFormsByScript } from "./forms";
import { Playback } from "./playback";
import { Viewer } from "./Viewer";

declare global {
  interface Window {
    /** From `export/unpack.js`, which has also started this script. */
    playback: string;
  }
}

/** An address that the page wrote is whole. One written by hand adds to the exported place. */
function linkNow({ place }: Playback) {
  const own = location.hash.slice(1);
  return parseLink(own.startsWith("v=") ? own : `${own}&${place.replace(/^#/, "")}`);
}

function writeLink(): void {
  try {
    history.replaceState(null, "", location.href.replace(/#.*/, "") + formatLink(placeShown()));
  } catch {
    // A sandboxed frame has no address of its own.
  }
}

/** Each guess opens the recording up to the next question. */
function followGuesses(playback: Playback, recording: Recording): void {
  useGuesses.subscribe(({ guesses }) => {
    recording.status = playback.endBefore(barrierOf(playback.lesson, guesses));
    void seek(recording.position);
  });
  // A hall answers aloud, so there the step that the question has held back is taken.
  useCourse.subscribe(({ summons }, before) => {
    const question = barrierOf(playback.lesson, useGuesses.getState().guesses);
    if (summons === before.summons || !question || !useArrangement.getState().present) return;
    // The move that asked is still under way, and must end at the old barrier.
    queueMicrotask(() => {
      commit(question, null);
      void stepForward();
    });
  });
}

async function open(): Promise<Playback> {
  const playback = new Playback(window.playback);
  const status = playback.endBefore(barrierOf(playback.lesson, new Map()));
  const recording = new Recording(playback.api, status);
  followGuesses(playback, recording);
  const link = linkNow(playback);
  (await recording.prepare(link.position ?? 0))();
  useArrangement.setState(link.arrangement);
  redraw({ recording, ...looksOf(status, link) });
  onNewPlace(writeLink);
  window.addEventListener("hashchange", () => {
    const next = linkNow(playback);
    useArrangement.setState(next.arrangement);
    redraw(looksOf(status, next));
    void seek(next.position ?? 0);
  });
  return playback;
}

applyPreferences();
submitFormsByScript();
const root = createRoot(document.getElementById("root") as HTMLElement);
open().then(
  (playback) => root.render(<Viewer playback={playback} />),
  (error) =>
    root.render(
      <p className="empty" role="alert">
        This recording cannot be read ({messageOf(error)}). Export it again.
      </p>,
    ),
);
