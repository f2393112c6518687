import type { Status } from "../../api/types";
import { describeConfig, troubleOf } from "../../race/family";
import type { Sides } from "../../store/comparison";
import { letterOf } from "../../store/family";
import { showMachine } from "../../store/machines";
import { formatCount } from "../../text/format";
import { describeOrigin } from "../branches/Family";
import { MachineSketch } from "../kernel/MachineSketch";
import { OwnerCells } from "../live/Ownership";

interface SideProps {
  side: 0 | 1;
  status: Status;
  sides: Sides;
  position: number;
  onSeek(position: number): void;
}

/** One machine's state, at a position of its own. */
export function Side({ side, status, sides, position, onSeek }: SideProps) {
  const letter = letterOf(status.id);
  const kernel = sides.kernels[side];
  const trouble = troubleOf(status);
  const [ours, theirs] = sides.kernels.map(({ geometry }) => geometry.isBaseline);
  return (
    <section className={`panel side side-${side}`} aria-label={`Machine ${letter}`}>
      <div className="side-head">
        <h3>
          <span className="letter">{letter}</span> {describeConfig(status)}{" "}
          {status.parent && <span className="muted">{describeOrigin(status)}</span>}{" "}
          {trouble && (
            <span className="failed" title={status.failure?.message}>
              {trouble}
            </span>
          )}
        </h3>
        <input
          type="range"
          aria-label={`Position of ${letter}`}
          min={status.first_step}
          max={status.steps}
          value={position}
          onChange={({ target }) => onSeek(Number(target.value))}
        />
        <span className="muted">
          Step {formatCount(position)} of {formatCount(status.steps)}
        </span>
        <button
          type="button"
          className="button small"
          onClick={() => showMachine(status.id, { position, view: "kernel" })}
        >
          Open {letter}
        </button>
      </div>
      <div className="side-owners">
        <strong>Superblocks</strong>
        {kernel.geometry.isBaseline ? (
          <span className="muted">none: all cores share one VMA tree and its lock</span>
        ) : (
          <OwnerCells kernel={kernel} />
        )}
      </div>
      {/* Between two designs nearly everything differs, and marking it all would say nothing. */}
      <MachineSketch
        kernel={kernel}
        names={status.names}
        differences={ours === theirs ? sides.comparison.differences : undefined}
      />
    </section>
  );
}
