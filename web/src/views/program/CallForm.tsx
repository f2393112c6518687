// A form for each call. It writes the line that the console would take.

import { Check, Lock } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { locksHeldByHand } from "../../kernel/locks";
import { coreFor, submit, useConsole } from "../../store/console";
import type { Scene } from "../../store/scene";
import { openDialog, usePage } from "../../store/store";
import { formatAddress } from "../../text/format";
import { lockName } from "../../text/values";
import { classes } from "../../widgets/controls";
import { Modal } from "../../widgets/Modal";
import { CALL_GROUPS, CALLS, type CallSpec, type ParamSpec } from "../../wire/schema";
import { CorePicker } from "./Console";
import { Parameter } from "./Parameter";
import { lockExpression, lockNeeded, valuesFor } from "./values";

/** The results that are worth a name, and the letters to suggest. */
const NAME_LETTERS: Record<string, string> = {
  address: "pqrstuwxyz",
  node: "vw",
  lock_handle: "lmn",
  frame: "fg",
};

/** The form opens on the call that was chosen last. */
const useChosen = create(() => ({ call: "mmap" }));

function lockHeldByConsole(scene: Scene): string | undefined {
  const core = coreFor(useConsole.getState().core, scene.kernel.geometry.cores);
  const lock = locksHeldByHand(scene.kernel).find(({ byHand }) => byHand.includes(core));
  return lock && lockExpression(scene, lock.key);
}

function initialValue(scene: Scene, call: string, param: ParamSpec): string {
  const known =
    (call === "unlock" ? lockHeldByConsole(scene) : param.example) ?? param.default?.toString();
  if (known !== undefined) return known;
  if (param.type !== "address") return valuesFor(scene, param)[0]?.text ?? "";
  const address = scene.place.vma?.start ?? scene.place.address;
  return scene.label(address) ?? formatAddress(address);
}

function freshName({ recording }: Scene, type: string): string {
  const letters = [...(NAME_LETTERS[type] ?? "")];
  const candidates = ["", "2", "3", "4"].flatMap((suffix) =>
    letters.map((letter) => letter + suffix),
  );
  return candidates.find((name) => !Object.hasOwn(recording.status.names, name)) ?? "";
}

/** Which lock the call needs, whether the chosen core has it, and a way to take it. */
function Needs({
  scene,
  spec,
  first,
  run,
}: {
  scene: Scene;
  spec: CallSpec;
  first: string;
  run(line: string): void;
}) {
  const core = coreFor(
    useConsole((state) => state.core),
    scene.kernel.geometry.cores,
  );
  const isLive = scene.position === scene.recording.status.steps;
  const lock = isLive ? lockNeeded(scene, spec, first) : null;
  const isHeld = lock?.isHeldBy(core) ?? false;
  const name = lock
    ? `${lockName(scene.kernel, lock.key)}${lock.forWriting ? ", for writing" : ""}`
    : spec.holds;
  return (
    <p className={classes("needs", isHeld && "met")} data-testid="needs">
      {isHeld ? <Check aria-hidden /> : <Lock aria-hidden />}
      <span>{isHeld ? `Core ${core} holds ${name}.` : `Needs ${name}.`}</span>
      {lock && !isHeld && (
        <button
          type="button"
          className="button small"
          onClick={() =>
            run(`${lock.forWriting ? "write" : "read"}_lock(${lockExpression(scene, lock.key)})`)
          }
        >
          Take it
        </button>
      )}
    </p>
  );
}

function Arguments({ scene, call, spec }: { scene: Scene; call: string; spec: CallSpec }) {
  const { params, returns, about, holds } = spec;
  const [name, setName] = useState(() => freshName(scene, returns));
  const [values, setValues] = useState(() =>
    params.map((param) => initialValue(scene, call, param)),
  );
  const [refusal, setRefusal] = useState<string>();
  const given = values.findLastIndex((value, i) => value !== params[i]?.default?.toString()) + 1;
  const line = `${name.trim() && `${name.trim()} = `}${call}(${values.slice(0, given).join(", ")})`;

  /** The form stays open after a failure, so that it can be mended, and after taking a lock. */
  async function send(text: string, stepInto = false): Promise<void> {
    const waitedBefore = useConsole.getState().blocked.at(-1);
    const taken = await submit(text, stepInto);
    const { reply, blocked } = useConsole.getState();
    const waits = blocked.length > 0 && blocked.at(-1) !== waitedBefore;
    setRefusal(reply?.failed ? reply.text : undefined);
    if (taken && !reply?.failed && (text === line || waits)) openDialog(null);
  }

  return (
    <form
      className="fields"
      aria-label={call}
      onSubmit={(event) => {
        event.preventDefault();
        void send(line);
      }}
    >
      <h3>
        <code>
          {call}({params.map((param) => param.name).join(", ")})
        </code>
      </h3>
      <p className="muted">{about}</p>
      {params.map((param, index) => (
        <Parameter
          key={param.name}
          scene={scene}
          param={param}
          value={values[index] ?? ""}
          onChange={(value) => setValues(values.with(index, value))}
        />
      ))}
      {returns in NAME_LETTERS && (
        <label>
          name it
          <input value={name} spellCheck={false} onChange={({ target }) => setName(target.value)} />
        </label>
      )}
      {holds && <Needs scene={scene} spec={spec} first={values[0] ?? ""} run={send} />}
      <code className="preview">{line}</code>
      {refusal && (
        <p className="failed" role="alert">
          {refusal}
        </p>
      )}
      <div className="actions">
        <CorePicker />
        <button type="button" className="button" onClick={() => send(line, true)}>
          Step into
        </button>
        <button type="submit" className="button primary">
          Run
        </button>
      </div>
    </form>
  );
}

/** Radio buttons, so that the arrow keys move among the calls and Tab goes on to the fields. */
function CallList({ chosen }: { chosen: string }) {
  return (
    <div className="call-list" role="radiogroup" aria-label="Call">
      {CALL_GROUPS.map((group) => (
        <fieldset key={group}>
          <legend className="eyebrow">{group}</legend>
          {Object.entries(CALLS)
            .filter(([, spec]) => spec.group === group)
            .map(([call, { holds }]) => (
              <label key={call} title={holds && `Needs ${holds}`}>
                <input
                  type="radio"
                  name="call"
                  checked={call === chosen}
                  onChange={() => useChosen.setState({ call })}
                  // biome-ignore lint/a11y/noAutofocus: a dialog must put the focus somewhere
                  autoFocus={call === chosen}
                />
                {call}
                {holds && <Lock aria-hidden />}
              </label>
            ))}
        </fieldset>
      ))}
    </div>
  );
}

export function CallForm() {
  const { call } = useChosen();
  const scene = usePage((page) => page.scene);
  const spec = CALLS[call];
  return (
    <Modal
      title="Make a call"
      description="Pick a call and fill in its arguments. A padlock marks those that need a lock."
    >
      <div className="call-form">
        <CallList chosen={call} />
        {scene && spec && <Arguments key={call} scene={scene} call={call} spec={spec} />}
      </div>
    </Modal>
  );
}
