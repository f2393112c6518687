import { useId } from "react";
import type { Scene } from "../../store/scene";
import { CONSTANTS, type ParamSpec } from "../../wire/schema";
import { constantsWith } from "./signature";
import { valuesFor } from "./values";

/** The flags that change something on this machine. The field still takes any other. */
const COMMON_FLAGS =
  /^(PROT_(READ|WRITE|EXEC)|MAP_(PRIVATE|ANONYMOUS|FIXED.*|POPULATE|HUGETLB)|MREMAP_(MAYMOVE|FIXED)|PTE_(PRESENT|WRITABLE|HUGE|NX)|MS_.*|FAIL_(READS|WRITES)|(VMCACHE|SNAPSHOT)_(?!PLAIN).*)$/;
const MOST_OFFERED = 8;

interface ParameterProps {
  scene: Scene;
  param: ParamSpec;
  value: string;
  onChange(value: string): void;
}

/** One argument's field, with a button for each name, handle or flag that fits it. */
export function Parameter({ scene, param, value, onChange }: ParameterProps) {
  const id = useId();
  const constants = param.choices ? constantsWith(param.choices, CONSTANTS) : [];
  const isFlags = param.type === "flags";
  const hasDisk = scene.kernel.table.get("disk.blocks") !== 0n;
  const set = value
    .split("|")
    .map((flag) => flag.trim())
    .filter((flag) => flag && flag !== "0");
  const toggled = (flag: string) =>
    (set.includes(flag) ? set.filter((each) => each !== flag) : [...set, flag]).join("|") || "0";
  const offers = [
    ...(param.default === undefined || param.name === "fd"
      ? valuesFor(scene, param).slice(0, MOST_OFFERED)
      : []),
    ...constants
      .filter((flag) => isFlags && (COMMON_FLAGS.test(flag) || (hasDisk && flag === "MAP_SHARED")))
      .map((text) => ({ text, label: text, about: text })),
  ];
  const field = {
    id,
    value,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  return (
    <>
      <label htmlFor={id}>
        {param.name}
        {param.type === "choice" ? (
          <select {...field}>
            {constants.map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        ) : (
          <input {...field} required spellCheck={false} autoComplete="off" />
        )}
      </label>
      {offers.length > 0 && (
        <div className="flags">
          {offers.map(({ text, label, about }) => (
            <button
              key={text}
              type="button"
              title={about}
              aria-pressed={set.includes(text)}
              onClick={() => onChange(isFlags ? toggled(text) : text)}
            >
              {label}
              {label === text && param.type !== "address" && !isFlags && <small>: {about}</small>}
            </button>
          ))}
        </div>
      )}
      {offers.length === 0 && param.type === "node" && (
        <p className="flags muted">Get a VMA from new_vma or find_intersecting_vma first.</p>
      )}
    </>
  );
}
