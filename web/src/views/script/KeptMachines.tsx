import { closeBench, useBench } from "../../store/bench";
import { goHome, showKept, useKept } from "../../store/kept";
import { usePage } from "../../store/store";
import { plural } from "../../text/format";

/** Says whose machine the picture shows after a run, and leads to the others. */
export function KeptMachines() {
  const { machines, home } = useKept();
  const shown = usePage((page) => page.status?.id);
  const isRunning = useBench((bench) => bench.isScriptRunning);
  if (machines.length === 0 || isRunning) return null;
  const isShown = machines.some(({ id }) => id === shown);
  const isOne = machines.length === 1;
  return (
    <div className="kept" role="status">
      <span>
        {isShown && isOne
          ? "The picture shows the machine that the script kept."
          : `The script kept ${plural(machines.length, "machine")}.`}
      </span>
      {!(isShown && isOne) &&
        machines.map(({ id }, index) => (
          <button
            key={id}
            type="button"
            className="button small"
            aria-pressed={id === shown}
            onClick={() => showKept(id)}
          >
            Show {isOne ? "it" : index + 1}
          </button>
        ))}
      {isShown && (
        <button type="button" className="button small" onClick={closeBench}>
          Inspect it
        </button>
      )}
      {isShown && home && (
        <button type="button" className="button small" onClick={goHome}>
          Back to your machine
        </button>
      )}
    </div>
  );
}
