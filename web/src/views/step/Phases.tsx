import { seekAfter } from "../../store/navigation";
import type { Scene } from "../../store/scene";
import { titleOf } from "../../text/values";
import { VirtualList } from "../../widgets/VirtualList";
import { PROBES } from "../../wire/schema";
import { stopsBefore } from "../../wire/steps";

/** The current call's phases: those passed, those recorded after, and the one it is held at. */
export function Phases({ scene, plain }: { scene: Scene; plain: boolean }) {
  const { call, past, future } = scene.moment;
  const detail = plain ? "basics" : "phase";
  const phases = [...past, ...future].filter((step) => stopsBefore(step, detail));
  const current = phases.findLastIndex((step) => step.index < scene.position);
  const held = scene.recording.status.held.find((each) => each.call === call?.id);
  const spec = PROBES[held?.probe ?? ""];
  const upNext = plain ? spec?.plain_title : spec?.title;
  const ahead =
    held && (held.waits_for ? `Waits for ${held.waits_for.text}` : `Next: ${upNext ?? "…"}`);
  const heading = plain ? "Steps of this line" : `Phases of ${call?.function ?? "the call"}`;

  function row(index: number) {
    const step = phases[index];
    if (!step) {
      return (
        <div key="ahead" className="phase unrun">
          {ahead ?? "No call has started."}
        </div>
      );
    }
    return (
      <button
        key={index}
        type="button"
        className={`phase ${index < current ? "done" : index === current ? "current" : "ahead"}`}
        aria-current={index === current ? "step" : undefined}
        onClick={() => seekAfter(step.index, detail)}
      >
        {titleOf(step, plain)}
      </button>
    );
  }

  return (
    <section className={plain ? "phases roomy" : "phases"}>
      <h3 className="eyebrow">{heading}</h3>
      <VirtualList
        className="phase-list"
        label={heading}
        count={phases.length + (ahead || !call ? 1 : 0)}
        rowHeight={plain ? 26 : 21}
        centre={current}
        subject={call?.id}
        row={row}
      />
    </section>
  );
}
