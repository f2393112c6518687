import { Lock } from "lucide-react";
import type { Waiter } from "../../api/types";
import type { Recording } from "../../trace/recording";
import { CoreBadge, coreClass } from "../../widgets/controls";

/** A deadlock's cores and what each waits for, in a ring that leads back to the first. */
export function Cycle({ waiters, recording }: { waiters: Waiter[]; recording: Recording }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long one must scroll by keyboard
    <section className="cycle" tabIndex={0} aria-label="The cycle of waits">
      <ol>
        {waiters.map(({ core, call, waits_for }, index) => {
          const holder = waiters[(index + 1) % waiters.length]?.core ?? core;
          return (
            <li key={core}>
              <span className={`party ${coreClass(core)}`} title={recording.calls.at(call)?.text}>
                <CoreBadge core={core} /> <code>{recording.calls.at(call)?.function}</code>
              </span>
              <span className="link-arrow"> waits for </span>
              <span className={`party awaited ${coreClass(holder)}`}>
                <Lock aria-hidden /> {waits_for.text.replace(/^the |, held by .*/g, "")}
              </span>
              <span className="link-arrow">
                {" "}
                held by<span className="unseen"> core {holder}</span>
              </span>
            </li>
          );
        })}
      </ol>
    </section>
  );
}
