// After `make kernel`, a machine keeps the build that it booted. This offers the new one.

import { X } from "lucide-react";
import { create } from "zustand";
import type { Status } from "../../api/types";
import { compareWithTwin, showTwin } from "../../store/branches";
import { newMachine } from "../../store/machines";
import { IconButton } from "../../widgets/controls";
import { Banner } from "./Banner";

/** The machines for which the offer was taken or declined. */
const useAnswered = create<Record<string, boolean>>(() => ({}));

const TEXT = "The kernel has been rebuilt. This machine still runs the old build.";

export function Rebuilt({ status }: { status: Status }) {
  const { id, build, config, program, process, calls } = status;
  const isAnswered = useAnswered((answered) => answered[id]);
  if (!build.is_outdated || isAnswered || process) return null;
  const answer = (isDone: boolean) => useAnswered.setState({ [id]: isDone });
  const hasLines = program !== null || calls > 0;
  const action = hasLines
    ? { label: "Run it on the new build", run: () => showTwin({}).then(answer) }
    : { label: "Boot the new build", run: () => newMachine(config) };
  return (
    <Banner tone="info" text={TEXT} action={action}>
      {hasLines && (
        <button type="button" className="button" onClick={() => compareWithTwin({}).then(answer)}>
          Compare the two
        </button>
      )}
      <IconButton icon={X} className="quiet" label="Dismiss" onClick={() => answer(true)} />
    </Banner>
  );
}
