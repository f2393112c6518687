// The new machine's disk and heap. What has no effect without them stays out of the way.

import { useState } from "react";
import { EVICTIONS, HEAPS, NO_DISK, USUAL_HEAP, USUAL_HEAP_SIZE } from "../../api/options";
import type { Settings } from "../../api/types";

const DISK_SIZES = [NO_DISK, "256K", "1M", "16M", "64M", "256M", "1G"];
const HEAP_SIZES = [USUAL_HEAP_SIZE, "64K", "256K", "1M", "4M", "16M", "64M", "256M", "1G"];

interface SelectProps {
  label: string;
  name: string;
  choices: string[];
  /** What the choice "0" means. */
  zero?: string;
  sentences?: Readonly<Record<string, string>>;
  value: string;
  onChange(value: string): void;
}

function Select({ label, name, choices, zero, sentences, value, onChange }: SelectProps) {
  return (
    <>
      <label>
        {label}
        <select name={name} value={value} onChange={({ target }) => onChange(target.value)}>
          {[...new Set([...choices, value])].map((choice) => (
            <option key={choice} value={choice}>
              {choice === "0" ? zero : choice}
            </option>
          ))}
        </select>
      </label>
      {sentences && <p className="muted">{sentences[value]?.replaceAll("`", "")}</p>}
    </>
  );
}

export function SystemChoices({ initial }: { initial: Settings }) {
  const [chosen, setChosen] = useState(initial);
  const bound = (name: "disk" | "eviction" | "heap" | "heap_size") => ({
    name,
    value: chosen[name],
    onChange: (value: string) => setChosen({ ...chosen, [name]: value }),
  });
  return (
    <div className="fields">
      <Select label="Disk" choices={DISK_SIZES} zero="none" {...bound("disk")} />
      {chosen.disk !== NO_DISK && (
        <>
          <label title="How many frames mapped files may have">
            Resident limit
            <input
              name="resident_limit"
              type="number"
              min={3}
              max={16384}
              required
              defaultValue={initial.resident_limit}
            />
          </label>
          <Select
            label="Eviction"
            choices={Object.keys(EVICTIONS)}
            sentences={EVICTIONS}
            {...bound("eviction")}
          />
        </>
      )}
      <Select
        label="Heap"
        choices={Object.keys(HEAPS)}
        sentences={chosen.heap === USUAL_HEAP ? undefined : HEAPS}
        {...bound("heap")}
      />
      {chosen.heap !== USUAL_HEAP && (
        <Select label="Heap size" choices={HEAP_SIZES} zero="the usual" {...bound("heap_size")} />
      )}
    </div>
  );
}
