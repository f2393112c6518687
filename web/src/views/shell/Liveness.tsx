import { useBench } from "../../store/bench";
import { runningJob } from "../../store/halts";
import { goLive } from "../../store/navigation";
import { type PageState, usePage } from "../../store/store";
import { plural } from "../../text/format";

function describe({ status, scene, connection }: PageState): string {
  if (!status || !scene) return "";
  if (connection !== "open") return "lost|Not connected";
  if (status.activity === "free") return "live|Live · running freely";
  if (scene.halt) return "halted|Live · halted by gdb";
  if (runningJob(status) && scene.recording.followsLive) return "live|Live · running";
  const behind = status.steps - scene.position;
  if (behind > 0 && !scene.recording.followsLive)
    return `past|Past · ${plural(behind, "step")} ago`;
  if (status.activity === "failed") return "lost|Stopped";
  if (status.deadlock) return "lost|Live · deadlocked";
  if (status.held.length > 1) return `live|Live · ${status.held.length} calls held`;
  if (status.activity === "held") return "live|Live · held in a call";
  if (status.process) return `live|Live · program ${status.process.has_ended ? "ended" : "paused"}`;
  return "live|Live · idle";
}

/** Always says whether the picture is the live machine or its past. */
export function Liveness() {
  const own = usePage(describe);
  const isFollowing = useBench((bench) => bench.isFollowing);
  const [kind, text] = (isFollowing ? "live|Live · following the script" : own).split("|");
  if (!kind) return null;
  return (
    <div className={`liveness ${kind}`}>
      <span data-testid="liveness">{text}</span>
      {kind === "past" && (
        <button type="button" className="link" onClick={goLive}>
          Go live
        </button>
      )}
    </div>
  );
}
