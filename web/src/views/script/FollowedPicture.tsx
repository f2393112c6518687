// A running script's machine, drawn over the page's own.

import { type Followed, useFollowed } from "../../store/following";
import type { Watch } from "../../store/live";
import { formatCount, plural } from "../../text/format";
import { Guard } from "../../widgets/Guard";
import { KernelView } from "../kernel/KernelView";
import { CoreRows } from "../live/CoreRows";
import { FrameLevels } from "../live/FrameLevels";
import { Gauges } from "../live/Gauges";
import { Ownership } from "../live/Ownership";
import { ConfigTags } from "../shell/ConfigTags";

function doingOf({ status, scene, isClosed }: Followed): string {
  if (isClosed) return "closed";
  if (status.failure) return status.failure.message;
  if (status.activity === "free") return "running freely";
  const { job } = status;
  if (job) return `${job.label}: ${Math.floor((100 * job.done) / (job.total || 1))}%`;
  return scene.moment.call?.text ?? "idle";
}

function Running({ watch }: { watch: Watch }) {
  return (
    <div className="dashboard">
      <Gauges watch={watch} />
      <Ownership kernel={watch.kernel} />
      <CoreRows watch={watch} />
      <FrameLevels watch={watch} />
    </div>
  );
}

export default function FollowedPicture() {
  const followed = useFollowed((state) => state.followed);
  if (!followed) return null;
  const { scene, status, number, watch } = followed;
  const { config } = status;
  return (
    <main className="followed" data-machine={status.id}>
      <div className="followed-head">
        <h2>The script’s machine {number}</h2>
        <span className="muted">
          {plural(config.cores, "core")} · {config.memory}
        </span>
        <ConfigTags config={config} />
      </div>
      <div className="stage">
        <Guard resetOn={scene}>
          {watch && status.activity === "free" ? (
            <Running watch={watch} />
          ) : (
            <KernelView scene={scene} />
          )}
        </Guard>
      </div>
      <p className="followed-foot">
        <code>{doingOf(followed)}</code>
        {status.steps > 0 && (
          <span className="muted">
            {plural(status.calls, "call")} · step {formatCount(status.steps)}
          </span>
        )}
      </p>
    </main>
  );
}
