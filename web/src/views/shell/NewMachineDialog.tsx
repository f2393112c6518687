import type { FormEvent } from "react";
import { APPS, BUGS, DESIGNS, designName, NO_APP } from "../../api/options";
import type { Settings } from "../../api/types";
import { newMachine } from "../../store/machines";
import { getPage, openDialog } from "../../store/store";
import { Modal } from "../../widgets/Modal";

const MEMORY_SIZES = ["32M", "64M", "128M", "256M", "512M", "1G", "4G", "16G", "64G"];
const DEFAULTS: Settings = {
  cores: 4,
  memory: "256M",
  design: "superblocks",
  bugs: [],
  app: NO_APP,
};

function submit(event: FormEvent<HTMLFormElement>): void {
  event.preventDefault();
  const form = new FormData(event.currentTarget);
  const text = (name: string) => String(form.get(name));
  const bugs = form.getAll("bugs").map(String);
  void newMachine({
    cores: Number(text("cores")),
    memory: text("memory"),
    design: text("design"),
    app: text("app"),
    bugs,
  });
}

interface OptionsProps {
  legend: string;
  name: string;
  sentences: Readonly<Record<string, string>>;
  /** A list allows several. */
  chosen: string | string[];
}

function Options({ legend, name, sentences, chosen }: OptionsProps) {
  return (
    <fieldset className={Array.isArray(chosen) ? "options bugs" : "options"}>
      <legend className="eyebrow">{legend}</legend>
      {Object.entries(sentences).map(([option, sentence]) => (
        <label key={option}>
          <input
            type={Array.isArray(chosen) ? "checkbox" : "radio"}
            name={name}
            value={option}
            defaultChecked={[chosen].flat().includes(option)}
          />
          <strong>
            {option}
            {designName(option) !== option && ` (the ${designName(option)})`}
          </strong>
          <span className="muted">{sentence}</span>
        </label>
      ))}
    </fieldset>
  );
}

export function NewMachineDialog() {
  const { cores, memory, design, bugs, app } = getPage().status?.config ?? DEFAULTS;
  return (
    <Modal
      wide
      title="New machine"
      description="Boots the kernel afresh, with nothing mapped. It replaces this machine and its steps."
    >
      <form className="new-machine" onSubmit={submit}>
        <div className="fields">
          <label>
            Cores
            <input name="cores" type="number" min={1} max={64} required defaultValue={cores} />
          </label>
        </div>
        <div className="fields">
          <label>
            Memory
            <select name="memory" defaultValue={memory}>
              {[...new Set([...MEMORY_SIZES, memory])].map((size) => (
                <option key={size}>{size}</option>
              ))}
            </select>
          </label>
        </div>
        <Options legend="Design" name="design" sentences={DESIGNS} chosen={design} />
        <Options legend="Planted bugs" name="bugs" sentences={BUGS} chosen={bugs} />
        <Options legend="Application" name="app" sentences={APPS} chosen={app} />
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
