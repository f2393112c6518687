// What went wrong in the recorded machine. Each appears only at its step, so none spoils the story.

import type { Status } from "../api/types";
import type { Scene } from "../store/scene";
import { setPage, usePage } from "../store/store";
import { capitalise } from "../text/format";
import { Banner } from "../views/shell/Banner";
import { Cycle } from "../views/trouble/Cycle";

/** The server ends a failure's message with advice for someone who has the machine. */
const ADVICE = / Continue from an earlier step.*/;
const DISMISS = { label: "Dismiss", run: () => setPage({ notice: null }) };

export function Remarks({ scene, status }: { scene: Scene; status: Status }) {
  const notice = usePage((page) => page.notice);
  const { position, recording } = scene;
  const { failure, deadlock } = position === status.steps ? status : ({} as Partial<Status>);
  const hazard = status.hazards.findLast(({ step }) => (step ?? status.steps) <= position);
  return (
    <div className="banners">
      {notice && <Banner action={DISMISS} {...notice} />}
      {failure && <Banner tone="error" text={failure.message.replace(ADVICE, "")} />}
      {deadlock && (
        <Banner tone="error" text="Deadlock: each core waits for what the next one holds.">
          <Cycle waiters={deadlock} recording={recording} />
        </Banner>
      )}
      {hazard && !failure && <Banner tone="error" text={`Hazard: ${capitalise(hazard.text)}`} />}
    </div>
  );
}
