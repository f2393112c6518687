// Any web page can open a link, so one that needs much of this computer asks first.

import { type Demands, openSharedLink } from "../../share/links";
import type { Link } from "../../store/link";
import { openDialog } from "../../store/store";
import { Modal } from "../../widgets/Modal";

export function TrustDialog({ link, demands }: { link: Link; demands: Demands }) {
  const { application, memory } = demands;
  return (
    <Modal
      title="Open this link?"
      description="Nothing of it has run yet. Go on only if you trust whoever sent it."
      wide
    >
      {memory && (
        <p>Its machine has {memory} of memory, and may use all of that on this computer.</p>
      )}
      {application && (
        <p>
          It brings <code>{application.name}</code>, which would be compiled on this computer and
          run inside the emulated kernel.
        </p>
      )}
      {/* The first button gets the keyboard, so an Enter that was meant for something else declines. */}
      <div className="actions trust-actions">
        <button type="button" className="button" onClick={() => openDialog(null)}>
          Don’t open it
        </button>
        <button type="button" className="button primary" onClick={() => openSharedLink(link, true)}>
          {application ? "Build and open" : "Open"}
        </button>
      </div>
      {application && (
        <textarea
          className="linked-source"
          readOnly
          rows={16}
          wrap="off"
          aria-label={`The source of ${application.name}`}
          value={application.source}
        />
      )}
    </Modal>
  );
}
