// A form for each call. It writes the line that the console would take.

import { Check, Lock } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { type Calls, callsOf, groupsOf, SYSTEM_GROUPS } from "../../api/application";
import { coreFor, submitAll, useConsole } from "../../store/console";
import type { Scene } from "../../store/scene";
import { openDialog, usePage } from "../../store/store";
import { lockName } from "../../text/values";
import { type Choice, classes, Segmented } from "../../widgets/controls";
import { Message } from "../../widgets/Message";
import { Modal } from "../../widgets/Modal";
import { CALLS, type CallSpec } from "../../wire/schema";
import { CorePicker } from "./Console";
import { initialValue } from "./defaults";
import { freshName, linesFor, lockExpression, NAME_LETTERS } from "./lines";
import { Parameter } from "./Parameter";
import { asArgument } from "./systemValues";
import { lockNeeded } from "./values";

const FIRST_CALL = "mmap";

const SHELVES: Choice<string>[] = [
  { value: "kernel", text: "Kernel", about: "POSIX, memory accesses and the kernel API" },
  { value: "systems", text: "Systems", about: "Files, vmcache, exmap and snapshots" },
];

/** The form opens on the call that was chosen last. */
const useChosen = create(() => ({ call: FIRST_CALL }));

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
  run(lines: string[]): void;
}) {
  const core = coreFor(
    useConsole((state) => state.core),
    scene.kernel.geometry.cores,
  );
  const isLive = scene.position === scene.recording.status.steps;
  const lock = isLive ? lockNeeded(scene, spec, first) : null;
  const isHeld = lock?.isHeldBy(core) ?? false;
  const handle = lock && lockExpression(scene, lock.key, lock.address);
  const name = lock
    ? `${lockName(scene.kernel, lock.key)}${lock.forWriting ? ", for writing" : ""}`
    : spec.holds;
  return (
    <p className={classes("needs", isHeld && "met")} data-testid="needs">
      {isHeld ? <Check aria-hidden /> : <Lock aria-hidden />}
      <span>{isHeld ? `Core ${core} holds ${name}.` : `Needs ${name}.`}</span>
      {lock && handle && !isHeld && (
        <button
          type="button"
          className="button small"
          onClick={() =>
            run(linesFor(scene, lock.forWriting ? "write_lock" : "read_lock", [handle]))
          }
        >
          Take it
        </button>
      )}
    </p>
  );
}

function Arguments({ scene, call, spec }: { scene: Scene; call: string; spec: CallSpec }) {
  const { params, about, holds } = spec;
  const returns = spec === CALLS.open ? "descriptor" : spec.returns;
  const [name, setName] = useState(() => freshName(scene, returns));
  const [values, setValues] = useState(() =>
    params.map((param) => initialValue(scene, call, param)),
  );
  const [refusal, setRefusal] = useState<string>();
  const given = values.findLastIndex((value, i) => value !== params[i]?.default?.toString()) + 1;
  const args = params.slice(0, given).map((param, i) => asArgument(param, values[i] ?? ""));
  const lines = linesFor(scene, call, args, name.trim());

  /** The form stays open after a failure, so that it can be mended, and after taking a lock. */
  async function send(typed: string[], stepInto = false): Promise<void> {
    const waitedBefore = useConsole.getState().blocked.at(-1);
    const succeeded = await submitAll(typed, stepInto);
    const { reply, blocked } = useConsole.getState();
    const waits = blocked.length > 0 && blocked.at(-1) !== waitedBefore;
    setRefusal(reply?.failed ? reply.text : undefined);
    if (succeeded && (typed === lines || waits)) openDialog(null);
  }

  return (
    <form
      className="fields"
      aria-label={call}
      onSubmit={(event) => {
        event.preventDefault();
        void send(lines);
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
      <code className="preview">{lines.join("\n")}</code>
      {refusal && (
        <p className="failed" role="alert">
          <Message text={refusal} />
        </p>
      )}
      <div className="actions">
        <CorePicker />
        <button type="button" className="button" onClick={() => send(lines, true)}>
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
function CallList({ calls, chosen }: { calls: Calls; chosen: string }) {
  const isOfSystem = SYSTEM_GROUPS.includes(calls[chosen]?.group ?? "");
  const groups = groupsOf(calls).filter((group) => SYSTEM_GROUPS.includes(group) === isOfSystem);
  const firstOfSystems = Object.keys(calls).find((call) =>
    SYSTEM_GROUPS.includes(calls[call]?.group ?? ""),
  );
  return (
    <div className="call-shelves">
      <Segmented
        label="Calls of"
        choices={SHELVES}
        value={isOfSystem ? "systems" : "kernel"}
        onChange={(shelf) =>
          useChosen.setState({ call: (shelf === "systems" && firstOfSystems) || FIRST_CALL })
        }
      />
      <div className="call-list" role="radiogroup" aria-label="Call">
        {groups.map((group) => (
          <fieldset key={group}>
            <legend className="eyebrow">{group}</legend>
            {Object.entries(calls)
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
    </div>
  );
}

export function CallForm() {
  const scene = usePage((page) => page.scene);
  const calls = callsOf(scene?.recording.status ?? null);
  // The function that was chosen last may be another machine's.
  const call = useChosen((chosen) =>
    Object.hasOwn(calls, chosen.call) ? chosen.call : FIRST_CALL,
  );
  const spec = calls[call];
  return (
    <Modal
      title="Make a call"
      description="Pick a call and fill in its arguments. A padlock marks those that need a lock."
    >
      <div className="call-form">
        <CallList calls={calls} chosen={call} />
        {scene && spec && <Arguments key={call} scene={scene} call={call} spec={spec} />}
      </div>
    </Modal>
  );
}
