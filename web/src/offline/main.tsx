// The start of an exported page. It has no server, and may be in an iframe or have no storage.

import { createRoot } from "react-dom/client";
import { messageOf } from "../api/client";
import { looksOf, onNewPlace, placeShown } from "../share/place";
import { useArrangement } from "../store/arrangement";
import { formatLink, parseLink } from "../store/link";
import { seek } from "../store/navigation";
import { applyPreferences } from "../store/preferences";
import { redraw } from "../store/store";
import "../styles/index.css";
import { Recording } from "../trace/recording";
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

async function open(): Promise<void> {
  const playback = new Playback(window.playback);
  const { status } = playback;
  const recording = new Recording(playback.api, status);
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
}

applyPreferences();
const root = createRoot(document.getElementById("root") as HTMLElement);
open().then(
  () => root.render(<Viewer />),
  (error) =>
    root.render(
      <p className="empty" role="alert">
        This recording cannot be read ({messageOf(error)}). Export it again.
      </p>,
    ),
);
