import {
  Bug,
  ChevronLeft,
  ChevronRight,
  ChevronsLeft,
  ChevronsRight,
  GitBranch,
  Pause,
  Play,
  Presentation,
} from "lucide-react";
import { memo, useState } from "react";
import type { Status } from "../../api/types";
import { startPresenting } from "../../share/presentation";
import { continueFromHere, whyNoBranch } from "../../store/branches";
import { openGdbHere, stepShown, whyNoGdbAt } from "../../store/debugging";
import { canAdvance, seek, stepBack, stepForward, togglePlay } from "../../store/navigation";
import { redraw, setPage, usePage } from "../../store/store";
import { formatCount } from "../../text/format";
import { type Choice, IconButton, Segmented } from "../../widgets/controls";
import type { Detail } from "../../wire/steps";
import { Downloads } from "./Downloads";

const DETAIL_CHOICES: Choice<Detail>[] = [
  { value: "call", text: "Call", about: "Stop after each whole call", keys: "1" },
  { value: "phase", text: "Phase", about: "Stop at the main stages of a call", keys: "2" },
  { value: "step", text: "Step", about: "Also stop at each lock, tree node and entry", keys: "3" },
  {
    value: "atomic",
    text: "Atomic",
    about: "Also stop at each atomic operation of LLFree",
    keys: "4",
  },
];
const PLAIN_CHOICE: Choice<Detail> = {
  value: "basics",
  text: "Basics",
  about: "Stop at what a first lecture covers",
};
const SPEEDS = [0.5, 1, 2, 4, 16];

const callBack = () => stepBack("call");
const callForward = () => stepForward("call");
const chooseDetail = (detail: Detail) => redraw({ detail });

const Buttons = memo(function Buttons({ atStart, atEnd }: { atStart: boolean; atEnd: boolean }) {
  const playing = usePage((page) => page.playing);
  const speed = usePage((page) => page.speed);
  return (
    <>
      <div className="button-row">
        <IconButton
          icon={ChevronsLeft}
          label="Back one call"
          keys="Shift ←"
          disabled={atStart}
          onClick={callBack}
        />
        <IconButton
          icon={ChevronLeft}
          text="Back"
          label="Back one step"
          keys="←"
          disabled={atStart}
          onClick={stepBack}
        />
        <IconButton
          icon={ChevronRight}
          className="primary reversed"
          text="Forward"
          label="Forward one step"
          keys="→"
          disabled={atEnd}
          onClick={stepForward}
        />
        <IconButton
          icon={ChevronsRight}
          label="Forward one call"
          keys="Shift →"
          disabled={atEnd}
          onClick={callForward}
        />
      </div>
      <div className="button-row">
        <IconButton
          icon={playing ? Pause : Play}
          label={playing ? "Pause" : "Play"}
          keys="Space"
          disabled={atStart && atEnd}
          onClick={togglePlay}
        />
        <select
          aria-label="Speed"
          value={speed}
          onChange={({ target }) => setPage({ speed: Number(target.value) })}
        >
          {SPEEDS.map((each) => (
            <option key={each} value={each}>
              {each}×
            </option>
          ))}
        </select>
        <IconButton
          icon={Presentation}
          label="Present: only the picture, as large as fits"
          keys="F"
          onClick={startPresenting}
        />
      </div>
    </>
  );
});

const DetailPicker = memo(function DetailPicker() {
  const detail = usePage((page) => page.detail);
  const plain = usePage((page) => page.view === "basics");
  // Basics has no use for the choice, until a key or a link has made one.
  if (plain && detail === "basics") return null;
  const choices = plain || detail === "basics" ? [PLAIN_CHOICE, ...DETAIL_CHOICES] : DETAIL_CHOICES;
  return <Segmented label="Detail" choices={choices} value={detail} onChange={chooseDetail} />;
});

function GdbHere() {
  const obstacle = usePage(({ scene, status }) => {
    if (scene?.halt) return "gdb is here already. Go back to any step, and it can stop there";
    return scene && status && whyNoGdbAt(status, stepShown(scene));
  });
  return (
    <IconButton
      icon={Bug}
      text="Open gdb here"
      label={obstacle ?? "Open gdb here: replay to this step on a new branch, and stop at its line"}
      keys={obstacle ? undefined : "H"}
      disabled={obstacle !== null}
      onClick={openGdbHere}
    />
  );
}

const Branching = memo(function Branching({ obstacle }: { obstacle: string | null }) {
  return (
    <div className="button-row">
      <GdbHere />
      <IconButton
        icon={GitBranch}
        className={obstacle ? undefined : "offered"}
        text="Continue from here"
        label={obstacle ?? "Continue from here on a new branch, and keep this one"}
        keys={obstacle ? undefined : "C"}
        disabled={obstacle !== null}
        onClick={continueFromHere}
      />
      <Downloads />
    </div>
  );
});

export function PositionField({ position, steps }: { position: number; steps: number }) {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <form
      className="position"
      onSubmit={(event) => {
        event.preventDefault();
        if (typed) void seek(Number(typed));
        event.currentTarget.querySelector("input")?.blur();
      }}
    >
      <label htmlFor="position">Step</label>
      <input
        id="position"
        inputMode="numeric"
        autoComplete="off"
        style={{ width: `${String(steps).length + 3}ch` }}
        value={typed ?? position}
        onFocus={({ target }) => target.select()}
        onChange={({ target }) => setTyped(target.value.replace(/\D/g, ""))}
        onBlur={() => setTyped(null)}
        onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
      />
      of {formatCount(steps)}
    </form>
  );
}

export function Transport({ position, status }: { position: number; status: Status }) {
  const [dragged, setDragged] = useState<number | null>(null);
  async function scrub(to: number): Promise<void> {
    setDragged(to);
    await seek(to);
    setDragged((latest) => (latest === to ? null : latest));
  }
  const isAtEnd = position >= status.steps;
  return (
    <div className="transport">
      <Buttons
        atStart={position <= status.first_step}
        atEnd={position >= status.steps && !canAdvance(status)}
      />
      <DetailPicker />
      <input
        type="range"
        aria-label="Position in time"
        min={status.first_step}
        max={status.steps}
        value={dragged ?? position}
        onChange={({ target }) => scrub(Number(target.value))}
      />
      <PositionField position={position} steps={status.steps} />
      {status.activity !== "recorded" && (
        <Branching
          obstacle={
            isAtEnd
              ? "Go back to any step, and the machine can continue from there"
              : whyNoBranch(status, position)
          }
        />
      )}
    </div>
  );
}
