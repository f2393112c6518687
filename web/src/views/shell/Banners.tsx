// Whatever goes wrong or takes long is said here, with a way on.

import { X } from "lucide-react";
import { memo, useState } from "react";
import type { Exploration, Status } from "../../api/types";
import { runningJob } from "../../store/halts";
import { resumeWorkload, useWatch } from "../../store/live";
import { cancelJob } from "../../store/navigation";
import { openDialog, setPage, usePage } from "../../store/store";
import { formatCount } from "../../text/format";
import { progressOf, verdictOf } from "../explore/wording";
import { HaltBanner } from "../gdb/HaltBanner";
import { Trouble } from "../trouble/Trouble";
import { Banner } from "./Banner";
import { Rebuilt } from "./Rebuilt";

function Progress({ label, done, total }: NonNullable<Status["job"]>) {
  return <progress aria-label={label} max={total || 1} value={total ? done : undefined} />;
}

/** Shown while the picture is the state in which a workload was paused. */
function Paused({ steps }: { steps: number }) {
  const live = useWatch(({ watch }) => watch?.live);
  const isThere = usePage(
    ({ tool, scene }) =>
      tool === null &&
      !scene?.halt &&
      scene?.position === steps &&
      scene.moment.lead?.probe === "free_run",
  );
  if (!live || !isThere) return null;
  const text = `The workload “${live.workload}” is paused between calls. Look around, or make calls of your own.`;
  return <Banner tone="info" text={text} action={{ label: "Resume", run: resumeWorkload }} />;
}

/** A search goes on behind a closed dialog. Its verdict stays here until it has been looked at. */
function Exploring({ exploration }: { exploration: Exploration }) {
  const watched = usePage((page) => page.dialog?.name === "explore");
  const [unseen, setUnseen] = useState(false);
  const isUnseen = !watched && (unseen || exploration.running);
  if (isUnseen !== unseen) setUnseen(isUnseen);
  if (!isUnseen) return null;
  const text = exploration.running
    ? `Exploring: ${progressOf(exploration)}`
    : `Explored: ${verdictOf(exploration).toLowerCase()}.`;
  return (
    <Banner
      tone="info"
      text={text}
      action={{ label: "Show", run: () => openDialog({ name: "explore" }) }}
    />
  );
}

function MachineBanners() {
  const status = usePage((page) => page.status);
  if (!status) return null;
  const job = runningJob(status);
  const { failure, deadlock, notice, first_step, exploration } = status;
  return (
    <>
      {job && (
        <Banner tone="info" text={job.label} action={{ label: "Stop", run: cancelJob }}>
          <Progress {...job} />
        </Banner>
      )}
      <HaltBanner status={status} />
      <Trouble status={status} />
      <Rebuilt status={status} />
      {notice && !failure && status.last_good_step === null && !deadlock && (
        <Banner tone="info" text={notice} />
      )}
      {exploration && <Exploring key={status.id} exploration={exploration} />}
      {!status.process && <Paused steps={status.steps} />}
      {first_step > 0 && (
        <Banner
          tone="info"
          text={`The steps before ${formatCount(first_step)} were dropped to make room.`}
        />
      )}
    </>
  );
}

const CONNECTION_NOTICES = {
  lost: {
    tone: "error",
    text: "The connection to the server is lost. If pagewalk has stopped, start it again: this page keeps trying.",
  },
  denied: {
    tone: "error",
    text: "The server no longer accepts this page, probably after a restart. Open the link that it printed, or on a hub, reload.",
  },
  stopped: {
    tone: "info",
    text: "The hub has stopped your server, as it does after a long pause. Your progress in the course is saved.",
    action: { label: "Start it again", run: () => location.reload() },
  },
} as const;

export const Banners = memo(function Banners() {
  const connection = usePage((page) => page.connection);
  const opening = usePage((page) => page.opening);
  const notice = usePage((page) => page.notice);
  return (
    <div className="banners">
      {connection !== "open" && <Banner {...CONNECTION_NOTICES[connection]} />}
      {opening && (
        <Banner tone="info" text={`${opening.label}…`}>
          <Progress {...opening} />
        </Banner>
      )}
      {notice && (
        <Banner {...notice}>
          <button
            type="button"
            className="button square quiet"
            aria-label="Dismiss"
            onClick={() => setPage({ notice: null })}
          >
            <X aria-hidden />
          </button>
        </Banner>
      )}
      <MachineBanners />
    </div>
  );
});
