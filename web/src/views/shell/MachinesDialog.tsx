import { useEffect, useState } from "react";
import { machineApi, server } from "../../api/client";
import type { Status } from "../../api/types";
import { refreshFamily } from "../../store/family";
import { showMachine } from "../../store/machines";
import { report } from "../../store/navigation";
import { usePage } from "../../store/store";
import { formatCount, plural } from "../../text/format";
import { Modal } from "../../widgets/Modal";
import { ConfigTags } from "./ConfigTags";

/** With `retry`, the server is full, and stopping a machine makes room for what was asked. */
export function MachinesDialog({ retry }: { retry?: () => void }) {
  const current = usePage((page) => page.status?.id);
  const [machines, setMachines] = useState<Status[]>([]);
  useEffect(() => {
    server.machines().then(setMachines, report);
  }, []);

  async function stop(id: string): Promise<void> {
    await machineApi(id).remove();
    void refreshFamily();
    if (retry) retry();
    else setMachines(await server.machines());
  }

  return (
    <Modal
      title={retry ? "No room for another machine" : "Running machines"}
      description={`Go back to one of these, or stop one${retry ? " to make room" : ""}. Its steps go with it.`}
    >
      <ul className="machines">
        {machines.map(({ id, program, config, calls, parent }) => (
          <li key={id}>
            <div>
              <strong>{program?.title ?? "Console only"}</strong>
              <span className="muted">
                {plural(config.cores, "core")} · {config.memory} · {plural(calls, "call")}
                {parent && ` · a branch from step ${formatCount(parent.step)}`}{" "}
                <ConfigTags config={config} />
              </span>
            </div>
            {id === current ? (
              <span className="muted">on this page</span>
            ) : (
              <>
                <button type="button" className="button" onClick={() => void showMachine(id)}>
                  Open
                </button>
                <button type="button" className="button" onClick={() => stop(id).catch(report)}>
                  Stop
                </button>
              </>
            )}
          </li>
        ))}
      </ul>
    </Modal>
  );
}
