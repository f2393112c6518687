// A form for each call. It writes the line that the console would take.

import { useState } from "react";
import { submit, useConsole } from "../../store/console";
import { getPage, openDialog } from "../../store/store";
import { formatAddress } from "../../text/format";
import { Modal } from "../../widgets/Modal";
import { CALLS, CONSTANTS, type ParamSpec } from "../../wire/schema";
import { CorePicker } from "./Console";
import { constantsWith } from "./signature";

/** The flags that change something on this machine. The field still takes any other. */
const COMMON_FLAGS =
  /^(PROT_(READ|WRITE|EXEC)|MAP_(PRIVATE|ANONYMOUS|FIXED.*|POPULATE)|MREMAP_(MAYMOVE|FIXED))$/;

function initialValue(param: ParamSpec): string {
  const { scene } = getPage();
  const known = param.example ?? param.default?.toString();
  if (known !== undefined || !scene) return known ?? "";
  const address = scene.place.vma?.start ?? scene.place.address;
  return scene.label(address) ?? formatAddress(address);
}

function freshName(): string {
  const names = getPage().status?.names ?? {};
  return [..."pqrstuvwxyz"].find((name) => !(name in names)) ?? "";
}

function Parameter(props: { param: ParamSpec; value: string; onChange(value: string): void }) {
  const { param, value, onChange } = props;
  const choices = param.choices ? constantsWith(param.choices, CONSTANTS) : [];
  const set = value
    .split("|")
    .map((flag) => flag.trim())
    .filter((flag) => flag && flag !== "0");
  const toggle = (flag: string) =>
    onChange(
      (set.includes(flag) ? set.filter((each) => each !== flag) : [...set, flag]).join("|") || "0",
    );
  const field = {
    value,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  return (
    <>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is one of the two inside */}
      <label>
        {param.name}
        {param.type === "choice" ? (
          <select {...field}>
            {choices.map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        ) : (
          <input {...field} required spellCheck={false} autoComplete="off" />
        )}
      </label>
      {param.type === "flags" && (
        <div className="flags">
          {choices
            .filter((flag) => COMMON_FLAGS.test(flag))
            .map((flag) => (
              <button
                key={flag}
                type="button"
                aria-pressed={set.includes(flag)}
                onClick={() => toggle(flag)}
              >
                {flag}
              </button>
            ))}
        </div>
      )}
    </>
  );
}

function Arguments({ call }: { call: string }) {
  const params = CALLS[call]?.params ?? [];
  const maps = CALLS[call]?.returns === "address";
  const [name, setName] = useState(maps ? freshName : "");
  const [values, setValues] = useState(() => params.map(initialValue));
  const [refusal, setRefusal] = useState<string>();
  const given = values.findLastIndex((value, i) => value !== params[i]?.default?.toString()) + 1;
  const line = `${name.trim() && `${name.trim()} = `}${call}(${values.slice(0, given).join(", ")})`;

  async function send(stepInto: boolean): Promise<void> {
    if (await submit(line, stepInto)) openDialog(null);
    else setRefusal(useConsole.getState().reply?.text);
  }

  return (
    <form
      className="fields"
      onSubmit={(event) => {
        event.preventDefault();
        void send(false);
      }}
    >
      {params.map((param, index) => (
        <Parameter
          key={param.name}
          param={param}
          value={values[index] ?? ""}
          onChange={(value) => setValues(values.with(index, value))}
        />
      ))}
      {maps && (
        <label>
          name it
          <input value={name} spellCheck={false} onChange={({ target }) => setName(target.value)} />
        </label>
      )}
      <code className="preview">{line}</code>
      {refusal && (
        <p className="failed" role="alert">
          {refusal}
        </p>
      )}
      <div className="actions">
        <CorePicker />
        <button type="button" className="button" onClick={() => send(true)}>
          Step into
        </button>
        <button type="submit" className="button primary">
          Run
        </button>
      </div>
    </form>
  );
}

export function CallForm() {
  const [call, setCall] = useState("mmap");
  return (
    <Modal title="Make a call" description={CALLS[call]?.about ?? ""}>
      <div className="fields">
        <label>
          call
          <select value={call} onChange={({ target }) => setCall(target.value)}>
            {Object.keys(CALLS).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
      </div>
      <Arguments key={call} call={call} />
    </Modal>
  );
}
