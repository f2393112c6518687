// Whatever goes wrong or takes long is said here, with a way on.

import { X } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Status } from "../../api/types";
import { newMachine } from "../../store/machines";
import { cancelJob } from "../../store/navigation";
import { type Notice, setPage, usePage } from "../../store/store";
import { formatCount } from "../../text/format";

function Banner({ tone, text, action, children }: Notice & { children?: ReactNode }) {
  return (
    <div className={`banner ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <span>{text}</span>
      {action && (
        <button type="button" className="button" onClick={action.run}>
          {action.label}
        </button>
      )}
      {children}
    </div>
  );
}

function Progress({ label, done, total }: NonNullable<Status["job"]>) {
  return <progress aria-label={label} max={total || 1} value={total ? done : undefined} />;
}

function MachineBanners() {
  const status = usePage((page) => page.status);
  if (!status) return null;
  const { job, failure, notice, config, first_step } = status;
  const restart = {
    label: "Start a new machine",
    run: () => newMachine(config.cores, config.memory),
  };
  const where =
    failure?.file && !failure.message.includes(failure.file)
      ? ` (${failure.file}, line ${failure.line})`
      : "";
  return (
    <>
      {job && (
        <Banner tone="info" text={job.label} action={{ label: "Stop", run: cancelJob }}>
          <Progress {...job} />
        </Banner>
      )}
      {failure && (
        <Banner
          tone="error"
          text={`${failure.message}${where} Its past can still be viewed.`}
          action={restart}
        />
      )}
      {notice && !failure && <Banner tone="info" text={notice} />}
      {first_step > 0 && (
        <Banner
          tone="info"
          text={`The steps before ${formatCount(first_step)} were dropped to make room.`}
        />
      )}
    </>
  );
}

const CONNECTION_TEXT = {
  lost: "The connection to the server is lost. If pagewalk has stopped, start it again: this page keeps trying.",
  denied:
    "The server no longer accepts this page, probably after a restart. Open the link that it printed.",
};

export const Banners = memo(function Banners() {
  const connection = usePage((page) => page.connection);
  const opening = usePage((page) => page.opening);
  const notice = usePage((page) => page.notice);
  return (
    <div className="banners">
      {connection !== "open" && <Banner tone="error" text={CONNECTION_TEXT[connection]} />}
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
