import { type FormEvent, useEffect } from "react";
import {
  BUGS,
  DESIGNS,
  designName,
  FITS,
  NO_APP,
  NO_DISK,
  TUNINGS,
  USUAL_EVICTION,
  USUAL_FIT,
  USUAL_HEAP,
  USUAL_HEAP_SIZE,
  USUAL_RESIDENT_LIMIT,
  USUAL_SUPERBLOCK,
  withoutHash,
} from "../../api/options";
import type { Settings } from "../../api/types";
import { applicationChoices, loadExampleApplications, useBuilds } from "../../store/builds";
import { newMachine } from "../../store/machines";
import { getPage, openDialog } from "../../store/store";
import { Modal } from "../../widgets/Modal";
import { KernelChoice } from "./KernelChoice";
import { SystemChoices } from "./SystemChoices";

const MEMORY_SIZES = ["32M", "64M", "128M", "256M", "512M", "1G", "4G", "16G", "64G"];
/** Every power of two from 2M to 256G. */
const SUPERBLOCK_SIZES = Array.from({ length: 18 }, (_, index) =>
  index < 9 ? `${2 << index}M` : `${1 << (index - 9)}G`,
);
const DEFAULTS: Settings = {
  cores: 4,
  memory: "256M",
  design: "superblocks",
  bugs: [],
  app: NO_APP,
  kernel: null,
  fit: USUAL_FIT,
  superblock_size: USUAL_SUPERBLOCK,
  tunings: [],
  disk: NO_DISK,
  resident_limit: USUAL_RESIDENT_LIMIT,
  eviction: USUAL_EVICTION,
  heap: USUAL_HEAP,
  heap_size: USUAL_HEAP_SIZE,
};

function submit(event: FormEvent<HTMLFormElement>): void {
  event.preventDefault();
  const form = new FormData(event.currentTarget);
  const text = (name: keyof Settings) => String(form.get(name) ?? DEFAULTS[name] ?? "");
  const bugs = form.getAll("bugs").map(String);
  void newMachine({
    cores: Number(text("cores")),
    memory: text("memory"),
    design: text("design"),
    app: text("app"),
    kernel: text("kernel") || null,
    fit: text("fit"),
    superblock_size: text("superblock_size"),
    tunings: form.getAll("tunings").map(String),
    bugs,
    disk: text("disk"),
    resident_limit: Number(text("resident_limit")),
    eviction: text("eviction"),
    heap: text("heap"),
    heap_size: text("heap_size"),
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
    <fieldset className="options">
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
            {withoutHash(option)}
            {designName(option) !== option && ` (the ${designName(option)})`}
          </strong>
          <span className="muted">{sentence}</span>
        </label>
      ))}
    </fieldset>
  );
}

function Size(props: { label: string; name: string; sizes: string[]; chosen: string }) {
  return (
    <label>
      {props.label}
      <select name={props.name} defaultValue={props.chosen}>
        {[...new Set([...props.sizes, props.chosen])].map((size) => (
          <option key={size}>{size}</option>
        ))}
      </select>
    </label>
  );
}

export function NewMachineDialog() {
  const settings = getPage().status?.config ?? DEFAULTS;
  const { cores, memory, design, bugs, app, kernel, fit, superblock_size, tunings } = settings;
  const apps = applicationChoices(useBuilds());
  useEffect(() => void loadExampleApplications(), []);
  return (
    <Modal
      wide
      title="New machine"
      description="Boots the kernel afresh, with nothing mapped. It replaces this machine and its steps."
    >
      <form className="new-machine" onSubmit={submit}>
        <div className="column">
          <div className="fields">
            <label>
              Cores
              <input name="cores" type="number" min={1} max={64} required defaultValue={cores} />
            </label>
            <Size label="Memory" name="memory" sizes={MEMORY_SIZES} chosen={memory} />
            <Size
              label="Superblock"
              name="superblock_size"
              sizes={SUPERBLOCK_SIZES}
              chosen={superblock_size}
            />
          </div>
          <Options legend="Design" name="design" sentences={DESIGNS} chosen={design} />
          <Options legend="Fit" name="fit" sentences={FITS} chosen={fit} />
        </div>
        <div className="column">
          <Options
            legend="Tunings of superblocks"
            name="tunings"
            sentences={TUNINGS}
            chosen={tunings}
          />
          <Options legend="Application" name="app" sentences={apps} chosen={app} />
        </div>
        <div className="column">
          <SystemChoices initial={settings} />
          <Options legend="Planted bugs" name="bugs" sentences={BUGS} chosen={bugs} />
          <KernelChoice initial={kernel} />
        </div>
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
