import type { FormEvent } from "react";
import { newMachine } from "../../store/machines";
import { getPage, openDialog } from "../../store/store";
import { Modal } from "../../widgets/Modal";

const MEMORY_SIZES = ["32M", "64M", "128M", "256M", "512M", "1G", "4G", "16G", "64G"];

function submit(event: FormEvent<HTMLFormElement>): void {
  event.preventDefault();
  const form = new FormData(event.currentTarget);
  void newMachine(Number(form.get("cores")), String(form.get("memory")));
}

export function NewMachineDialog() {
  const { cores, memory } = getPage().status?.config ?? { cores: 4, memory: "256M" };
  return (
    <Modal
      title="New machine"
      description="Boots the kernel afresh, with nothing mapped. It replaces this machine and its steps."
    >
      <form className="fields" onSubmit={submit}>
        <label>
          Cores
          <input name="cores" type="number" min={1} max={64} required defaultValue={cores} />
        </label>
        <label>
          Memory
          <select name="memory" defaultValue={memory}>
            {[...new Set([...MEMORY_SIZES, memory])].map((size) => (
              <option key={size}>{size}</option>
            ))}
          </select>
        </label>
        <div className="actions">
          <button
            type="button"
            className="button quiet"
            onClick={() => openDialog({ name: "machines" })}
          >
            Running machines…
          </button>
          <button type="submit" className="button primary">
            Boot
          </button>
        </div>
      </form>
    </Modal>
  );
}
