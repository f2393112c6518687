import { Check, Copy, Download } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { messageOf } from "../../api/client";
import { shareLink } from "../../share/links";
import { placeShown } from "../../share/place";
import { saveJournal } from "../../store/branches";
import { formatCount } from "../../text/format";
import type { Recording } from "../../trace/recording";
import { PresentOption, presented } from "./PresentOption";

/** Outlook, Discord and some course platforms cut or refuse more. */
const SAFE_LENGTH = 2000;

export function LinkPanel({ recording }: { recording: Recording }) {
  const [present, setPresent] = useState(false);
  const [{ link, problem }, setOutcome] = useState<{ link?: string; problem?: string }>({});
  const [copied, setCopied] = useState<string>();
  const field = useRef<HTMLTextAreaElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => button.current?.focus(), []);
  const { replayable_until, config, application } = recording.status;
  useEffect(() => {
    let isWanted = true;
    shareLink(recording, presented(placeShown(), present)).then(
      (link) => isWanted && setOutcome({ link }),
      (error) => isWanted && setOutcome({ problem: messageOf(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [recording, present]);

  async function copy(): Promise<void> {
    if (!link) return;
    field.current?.select();
    // A page that came by plain HTTP from another computer has no `clipboard`.
    const isCopied = await navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    );
    if (isCopied || document.execCommand("copy")) setCopied(link);
  }

  if (problem) {
    return (
      <div className="share-panel">
        <div className="share-actions">
          <p role="alert">{problem}</p>
          <button type="button" className="button" onClick={saveJournal}>
            <Download aria-hidden /> Save the journal
          </button>
        </div>
      </div>
    );
  }
  const remarks = [
    replayable_until !== null &&
      `It ends at step ${formatCount(replayable_until)}, since what came later cannot be replayed. A page holds those steps too.`,
    application &&
      `It holds the source of ${application.name}. Its reader is asked before that is built.`,
    config.kernel &&
      "It does not hold your own kernel. A reader who lacks that gets the usual one.",
    (link?.length ?? 0) > SAFE_LENGTH &&
      "Some mail and chat programs cut a link this long. Its reader is then told so.",
  ].filter((remark) => typeof remark === "string");
  return (
    <div className="share-panel">
      <p>
        This link carries the machine’s calls, its whole scenario and this view. The reader’s own
        pagewalk replays them. If theirs has another address, they paste the link into their page.
      </p>
      <textarea ref={field} readOnly aria-label="Share link" value={link ?? ""} rows={4} />
      {remarks.length > 0 && (
        <ul className="share-remarks">
          {remarks.map((remark) => (
            <li key={remark}>{remark}</li>
          ))}
        </ul>
      )}
      <div className="share-actions">
        <PresentOption checked={present} onChange={setPresent} />
        <span className="muted" role="status">
          {link && `${copied === link ? "Copied: " : ""}${formatCount(link.length)} characters`}
        </span>
        <button
          type="button"
          className="button primary"
          aria-disabled={!link}
          onClick={copy}
          ref={button}
        >
          {link && copied === link ? <Check aria-hidden /> : <Copy aria-hidden />} Copy the link
        </button>
      </div>
    </div>
  );
}
