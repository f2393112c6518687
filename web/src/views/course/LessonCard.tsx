import { Check, Code, FileText, type LucideIcon, RotateCcw, Trash2 } from "lucide-react";
import { AlertDialog } from "radix-ui";
import { useState } from "react";
import type { Entry } from "../../api/course";
import { forgetProgress, openLesson, removeLesson } from "../../store/lessons";
import { report } from "../../store/navigation";
import { plural } from "../../text/format";
import { IconButton } from "../../widgets/controls";

const STATES = { new: null, started: "Started", done: "Done" };

interface ConfirmedProps {
  icon: LucideIcon;
  verb: string;
  title: string;
  consequence: string;
  run(): Promise<void>;
}

/** A button that asks before it does what cannot be undone. */
function Confirmed({ icon, verb, title, consequence, run }: ConfirmedProps) {
  const [isOpen, setOpen] = useState(false);
  const label = `${verb} “${title}”`;
  return (
    <AlertDialog.Root open={isOpen} onOpenChange={setOpen}>
      <IconButton icon={icon} className="quiet small" label={label} onClick={() => setOpen(true)} />
      <AlertDialog.Portal>
        <AlertDialog.Overlay className="overlay" />
        <AlertDialog.Content className="modal" data-own-keys>
          <AlertDialog.Title>{label}?</AlertDialog.Title>
          <AlertDialog.Description className="muted">{consequence}</AlertDialog.Description>
          <div className="actions">
            <AlertDialog.Cancel className="button">Cancel</AlertDialog.Cancel>
            <AlertDialog.Action className="button primary" onClick={() => run().catch(report)}>
              {verb}
            </AlertDialog.Action>
          </div>
        </AlertDialog.Content>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}

function Numeral({ entry }: { entry: Entry }) {
  const Icon = entry.is_lab ? Code : FileText;
  return (
    <span className="lesson-number">
      {entry.is_lab || entry.number === null ? <Icon aria-hidden /> : entry.number}
    </span>
  );
}

export function LessonCard({ entry }: { entry: Entry }) {
  const { name, title, summary, minutes, state, points, earned, is_removable } = entry;
  const score =
    state === "new" ? plural(points, "point") : `${earned} of ${plural(points, "point")}`;
  const facts = [minutes && `${minutes} min`, points > 0 && score].filter(Boolean).join(" · ");
  return (
    <li className={`lesson-card is-${state}`}>
      <Numeral entry={entry} />
      <button type="button" className="lesson-card-title" onClick={() => openLesson(name)}>
        {title}
      </button>
      <p className="muted">{summary}</p>
      <div className="lesson-card-foot">
        {STATES[state] && (
          <strong>
            {state === "done" && <Check aria-hidden />} {STATES[state]}
          </strong>
        )}
        <span className="muted">{facts}</span>
        {state !== "new" && (
          <Confirmed
            icon={RotateCcw}
            verb="Reset"
            title={title}
            consequence="Your predictions, points and code in it are deleted. A submission that you have downloaded stays valid."
            run={() => forgetProgress(name)}
          />
        )}
        {is_removable && (
          <Confirmed
            icon={Trash2}
            verb="Remove"
            title={title}
            consequence="It leaves the course. Open its file again to bring it back."
            run={() => removeLesson(name)}
          />
        )}
      </div>
    </li>
  );
}
