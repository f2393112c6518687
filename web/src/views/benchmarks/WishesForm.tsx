// What to measure.

import { Play, Square } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { Benchmarks, Wishes } from "../../api/benchmarks";
import { BENCHMARKS, DESIGNS, TUNINGS } from "../../api/options";
import { plural } from "../../text/format";
import { Tip } from "../../widgets/Tip";

const CORE_COUNTS = ["1", "2", "4", "8", "16", "32", "64"];
const LINUX = "The same source as the only process of Linux, in the same QEMU.";

interface ChipsProps {
  legend: string;
  name: string;
  sentences: Readonly<Record<string, string>>;
  chosen: string[];
}

function Chips({ legend, name, sentences, chosen }: ChipsProps) {
  return (
    <fieldset className="chips">
      <legend className="eyebrow">{legend}</legend>
      {Object.entries(sentences).map(([option, sentence]) => (
        <Tip key={option} text={sentence}>
          <label>
            <input
              type="checkbox"
              name={name}
              value={option}
              defaultChecked={chosen.includes(option)}
            />
            {option}
          </label>
        </Tip>
      ))}
    </fieldset>
  );
}

function wishesIn(element: HTMLFormElement): Wishes {
  const form = new FormData(element);
  const all = (name: string) => form.getAll(name).map(String);
  return {
    benchmarks: all("benchmarks"),
    systems: all("systems"),
    cores: all("cores").map(Number),
    pages: Number(form.get("pages")) || null,
    repeats: Number(form.get("repeats")) || null,
    instructions: form.has("instructions"),
    machine: { tunings: all("tunings") },
  };
}

function missingFrom({ benchmarks, systems, cores }: Wishes): string | null {
  if (benchmarks.length === 0) return "a benchmark";
  if (systems.length === 0) return "a system";
  return cores.length === 0 ? "a number of cores" : null;
}

export function WishesForm(props: {
  state: Benchmarks;
  onRun(wishes: Wishes): void;
  onStop(): void;
}) {
  const { systems, usual_cores: usualCores, host_cpus: hostCpus, running } = props.state;
  const [wishes, setWishes] = useState<Wishes | null>(null);
  const missing = wishes && missingFrom(wishes);
  const isCrowded = (wishes?.cores ?? usualCores).some((cores) => cores > hostCpus);
  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (running) props.onStop();
    else if (!missing) props.onRun(wishesIn(event.currentTarget));
  }
  return (
    <form
      className="wishes"
      aria-label="What to measure"
      onChange={({ currentTarget }) => setWishes(wishesIn(currentTarget))}
      onSubmit={submit}
    >
      <Chips legend="Benchmarks" name="benchmarks" sentences={BENCHMARKS} chosen={["bulk-mmap"]} />
      <Chips
        legend="Systems"
        name="systems"
        sentences={Object.fromEntries(systems.map((each) => [each, DESIGNS[each] ?? LINUX]))}
        chosen={systems}
      />
      {!systems.includes("linux") && (
        <p className="muted">
          To add Linux, start pagewalk with <code>--linux-kernel FILE</code>.
        </p>
      )}
      <Chips legend="Tunings of superblocks" name="tunings" sentences={TUNINGS} chosen={[]} />
      <Chips
        legend="Cores"
        name="cores"
        sentences={Object.fromEntries(
          CORE_COUNTS.map((each) => [each, plural(Number(each), "core")]),
        )}
        chosen={usualCores.map(String)}
      />
      {isCrowded && (
        <p className="caution">
          This computer has {plural(hostCpus, "CPU")}. With more cores, trust only the counts.
        </p>
      )}
      <div className="numbers">
        <label>
          Pages for each core
          <input name="pages" type="number" min={1} max={1_000_000} placeholder="usual" />
        </label>
        <label>
          Repeats
          <input name="repeats" type="number" min={1} max={1000} placeholder="usual" />
        </label>
      </div>
      <label className="tick">
        <input name="instructions" type="checkbox" defaultChecked />
        Count instructions on one core
      </label>
      <button type="submit" className="button primary" aria-disabled={!running && !!missing}>
        {running ? <Square aria-hidden /> : <Play aria-hidden />}
        {running ? "Stop" : missing ? `Choose ${missing}` : "Run"}
      </button>
    </form>
  );
}
