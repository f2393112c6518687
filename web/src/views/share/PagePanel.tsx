import { Download } from "lucide-react";
import { type FormEvent, useState } from "react";
import { messageOf } from "../../api/client";
import type { Status } from "../../api/types";
import { download } from "../../files/text";
import { placeShown } from "../../share/place";
import { formatLink } from "../../store/link";
import { runToEnd } from "../../store/navigation";
import { formatBytes, formatCount, plural } from "../../text/format";
import type { Recording } from "../../trace/recording";
import { fileName } from "./names";
import { Option, PresentOption, presented } from "./PresentOption";

/** As on the server. */
const STEP_LIMIT = 250_000;

function StepField(props: { label: string; name: string; value: number; status: Status }) {
  const { label, name, value, status } = props;
  const { first_step, steps } = status;
  return (
    <input
      key={value}
      type="number"
      required
      aria-label={label}
      name={name}
      min={first_step}
      max={steps}
      defaultValue={value}
    />
  );
}

export function PagePanel({ recording, status }: { recording: Recording; status: Status }) {
  const { program, first_step, steps } = status;
  const [place] = useState(placeShown);
  const [hides, setHides] = useState(false);
  const [present, setPresent] = useState(false);
  const [opensHere, setOpensHere] = useState(false);
  const [outcome, setOutcome] = useState<{ text: string; failed?: boolean } | "working">();
  const here = place.position ?? 0;
  const first = Math.max(first_step, Math.min(here - STEP_LIMIT / 2, steps - STEP_LIMIT));
  const last = Math.min(steps, first + STEP_LIMIT);
  const isUnfinished = program?.finished === false && ["idle", "held"].includes(status.activity);

  async function save(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.currentTarget));
    const opening = presented({ ...place, position: opensHere ? here : null }, present);
    setOutcome("working");
    try {
      const page = new Blob([
        await recording.api.exportPage({
          ...fields,
          hide_answers: hides,
          place: formatLink(opening),
        }),
      ]);
      const name = fileName(String(fields.title), "html");
      download(name, page, "text/html");
      setOutcome({ text: `Saved ${name}, ${formatBytes(BigInt(page.size))}.` });
    } catch (error) {
      setOutcome({ text: messageOf(error), failed: true });
    }
  }

  return (
    <form className="share-panel" onSubmit={save}>
      <p>
        One HTML file that steps through what this machine has done, forward and back. It needs no
        server and no network, so it suits a course site, an iframe or a slide.
      </p>
      <div className="share-fields">
        <label htmlFor="page-title">Title</label>
        <input id="page-title" name="title" maxLength={200} defaultValue={program?.title ?? ""} />
        <span>Steps</span>
        <div>
          <StepField label="First step" name="from" value={first} status={status} /> to
          <StepField label="Last step" name="to" value={last} status={status} />
          {isUnfinished && (
            <span className="muted">
              {program.lines > program.next
                ? `${plural(program.lines - program.next, "line")} not run yet.`
                : "It has not ended yet."}{" "}
              <button type="button" className="link" onClick={runToEnd}>
                Run to the end
              </button>
            </span>
          )}
          {last - first < steps - first_step && (
            <span className="muted">A page holds {formatCount(STEP_LIMIT)} at most.</span>
          )}
        </div>
      </div>
      <Option checked={hides} onChange={setHides}>
        Hide the answers{" "}
        <span className="muted">
          Expectations, a lesson’s answers and an application’s source are left out, and the reader
          predicts before going on. The steps still show what the kernel did.
        </span>
      </Option>
      <Option checked={opensHere} onChange={setOpensHere}>
        Open at step {formatCount(here)}, and not at the start
      </Option>
      <PresentOption checked={present} onChange={setPresent} />
      <div className="share-actions">
        <p role="status" className={outcome !== "working" && outcome?.failed ? "failed" : "muted"}>
          {outcome === "working" ? "Writing the page…" : outcome?.text}
        </p>
        <button type="submit" className="button primary" disabled={outcome === "working"}>
          <Download aria-hidden /> Save the page
        </button>
      </div>
    </form>
  );
}
