// One lane for each core, over the steps around the position.

import { scaleLinear } from "d3-scale";
import { ZoomIn, ZoomOut } from "lucide-react";
import { memo, useEffect, useReducer, useState } from "react";
import type { Call, Status } from "../../api/types";
import { type Lane, layoutLanes } from "../../layout/lanes";
import { incidentsIn, type Stretch, turnsIn, waitsIn } from "../../race/incidents";
import { seek } from "../../store/navigation";
import type { Scene } from "../../store/scene";
import { usePage } from "../../store/store";
import { formatCount, plural } from "../../text/format";
import { CALLS_AROUND, type Recording } from "../../trace/recording";
import { type Box, Brush, Canvas, centreOf, type Point } from "../../widgets/Canvas";
import { IconButton } from "../../widgets/controls";
import { type Size, useSize } from "../../widgets/Sized";
import { nameOf } from "../../wire/schema";
import { Incidents } from "./Incidents";

const SPANS = [40, 100, 250, 600, 1500];
const SHORTEST = 20;
/** The margins for the lanes' labels. The playhead's track in timeline.css has the same. */
const LEFT = 56;
const RIGHT = 64;
const AXIS = 14;
const LABELLED_LANE = 9;
/** With many cores, only so many lanes are tall enough to read. */
const MOST_BUSY = 4;
const LETTER = 6.4;
const NO_LANE: Lane = { y: 0, height: 0 };

interface Window {
  from: number;
  to: number;
}

/** The window moves in strides, so that most steps move only the playhead. */
function windowAround(position: number, status: Status, span: number): Window {
  const last = Math.max(
    Math.ceil(status.steps / SHORTEST) * SHORTEST,
    status.first_step + SHORTEST,
  );
  const stride = span / 2;
  const wanted = Math.round(position / stride) * stride - span / 2;
  const from = Math.max(status.first_step, Math.min(wanted, last - span));
  return { from, to: Math.min(last, from + span) };
}

function arrange(scene: Scene, status: Status, { from, to }: Window, size: Size) {
  const id = scene.moment.call?.id ?? 0;
  const calls = scene.recording.calls
    .slice(id - CALLS_AROUND, id + CALLS_AROUND)
    .filter((call) => call.begin !== null && call.begin < to && (call.end ?? to) > from);
  const nearestFirst = calls.toSorted((a, b) => Math.abs(a.id - id) - Math.abs(b.id - id));
  const busy = new Set([...new Set(nearestFirst.map((call) => call.core))].slice(0, MOST_BUSY));
  return {
    calls,
    x: scaleLinear([from, to], [LEFT, size.width - RIGHT]).clamp(true),
    lanes: layoutLanes(status.config.cores, busy, size.height - AXIS),
  };
}

function barIn(lane: Lane, left: number, right: number): Box {
  const margin = lane.height > 8 ? 1.5 : 0;
  return {
    x: left,
    y: lane.y + margin,
    width: Math.max(right - left - 1, 1.5),
    height: Math.max(lane.height - 2 * margin, 2),
  };
}

function paintLane(brush: Brush, scene: Scene, core: number, lane: Lane, width: number): void {
  const middle = lane.y + lane.height / 2;
  // Of lanes that are too thin to tell apart, every few get a line.
  if (core % Math.ceil(4 / lane.height) === 0)
    brush.fill({ x: LEFT, y: middle - 0.5, width: width - LEFT - RIGHT, height: 1 }, "line");
  if (lane.height < LABELLED_LANE) return;
  const size = Math.min(11, lane.height - 1);
  const state = nameOf("core.state", scene.kernel.table.get("core.state", core));
  brush.text(`core ${core}`, { x: 2, y: middle }, Brush.core(core), size, "left");
  brush.text(
    state,
    { x: width - RIGHT + 10, y: middle },
    state === "idle" ? "muted" : Brush.core(core),
    size,
    "left",
  );
}

/** Names each stretch of thin lanes that has room for it. */
function labelThinLanes(brush: Brush, lanes: Lane[]): void {
  let first = 0;
  for (const [core, lane] of lanes.entries()) {
    if (lane.height >= LABELLED_LANE) first = core + 1;
    const isLast = (lanes[core + 1]?.height ?? LABELLED_LANE) >= LABELLED_LANE;
    const [top, bottom] = [lanes[first]?.y ?? Number.POSITIVE_INFINITY, lane.y + lane.height];
    if (isLast && bottom - top >= 11)
      brush.text(`${first}–${core}`, { x: 2, y: (top + bottom) / 2 }, "muted", 10, "left");
  }
}

function overlap(a: Call, b: Call): boolean {
  return a !== b && (a.begin ?? 0) < (b.end ?? Infinity) && (b.begin ?? 0) < (a.end ?? Infinity);
}

/** The lower edge of a bar, which shows the steps that its core really took. */
function footOf(bar: Box): Box {
  const height = bar.height < 10 ? bar.height : Math.round(bar.height / 4.5);
  return { ...bar, y: bar.y + bar.height - height, height };
}

function labelCall(brush: Brush, call: Call, bar: Box, solid: boolean): void {
  const room = Math.floor((bar.width - 6) / LETTER);
  const labels = [call.error ? `${call.function} ✕ ${call.error}` : call.text, call.function];
  const label = labels.find((each) => each.length <= room);
  if (bar.height < 10 || !label) return;
  const at = { x: bar.x + 5, y: centreOf(bar).y };
  brush.text(label, at, solid ? "on-core" : "ink", Math.min(11, bar.height - 1), "left");
}

/** The window may reach further than the steps that the page has fetched. */
function useSteps({ steps, status }: Recording, { from, to }: Window) {
  const [, drawAgain] = useReducer((count: number) => count + 1, 0);
  const loaded = steps.slice(from, to);
  const wanted = status.job || loaded.length >= Math.min(to, status.steps) - from ? 0 : to;
  useEffect(() => {
    if (wanted) steps.load(from, wanted).then(drawAgain, () => {});
  }, [steps, from, wanted]);
  return loaded;
}

const Zoom = memo(function Zoom({
  level,
  onChange,
}: {
  level: number;
  onChange(level: number): void;
}) {
  return (
    <div className="timeline-zoom">
      <IconButton
        icon={ZoomIn}
        className="quiet small"
        label="Show fewer steps"
        disabled={level === 0}
        onClick={() => onChange(level - 1)}
      />
      <IconButton
        icon={ZoomOut}
        className="quiet small"
        label="Show more steps"
        disabled={level === SPANS.length - 1}
        onClick={() => onChange(level + 1)}
      />
    </div>
  );
});

export function Timeline({ scene, status }: { scene: Scene; status: Status }) {
  const [level, setLevel] = useState(3);
  const plain = usePage((page) => page.view === "basics");
  const { from, to } = windowAround(scene.position, status, SPANS[level] ?? 0);
  const arrangeIn = (size: Size) => arrange(scene, status, { from, to }, size);
  const states = [...scene.kernel.table.column("core.state")].join();
  const steps = useSteps(scene.recording, { from, to });
  const waiting = [...scene.kernel.table.column("core.waits_for").keys()].map(Number);
  const waits = plain ? [] : waitsIn(steps, waiting);
  const { ref, size: room } = useSize<HTMLDivElement>();
  const layout = arrangeIn(room);

  function paint(brush: Brush, size: Size): void {
    const { calls, x, lanes } = arrangeIn(size);
    for (const [core, lane] of lanes.entries()) paintLane(brush, scene, core, lane, size.width);
    labelThinLanes(brush, lanes);
    const boxOf = ({ core, from, to }: Stretch) => barIn(lanes[core] ?? NO_LANE, x(from), x(to));
    const bars = calls.map((call) => {
      const races = calls.some((other) => overlap(call, other));
      const bar = boxOf({ core: call.core, from: call.begin ?? 0, to: call.end ?? status.steps });
      const solid = !races && (call.id === scene.moment.call?.id || bar.height < 6);
      brush.fill(bar, "pane", 3);
      brush.fill(bar, Brush.core(call.core), 3, solid ? 1 : 0.2);
      return { call, bar, solid, races };
    });
    const racing = new Set(bars.filter(({ races }) => races).map(({ call }) => call.id));
    for (const turn of turnsIn(steps.filter(({ call }) => racing.has(call ?? -1))))
      brush.fill(footOf(boxOf(turn)), Brush.core(turn.core));
    for (const wait of waits) brush.hatch(boxOf(wait), "line-strong");
    if (status.parent && from < status.parent.step && status.parent.step <= to)
      brush.fill(
        { x: x(status.parent.step) - 1, y: 0, width: 1.5, height: size.height - AXIS },
        "mark",
      );
    for (const { call, bar, solid } of bars) {
      labelCall(brush, call, bar, solid);
      for (const [core, at] of plain ? [] : call.interrupts) {
        const answering = lanes[core];
        if (!answering || at < from || at >= to) continue;
        const bar = barIn(answering, x(at), Math.max(x(at + 1), x(at) + 4));
        brush.fill(bar, Brush.core(core), 1.5);
        if (bar.height >= 10 && bar.width > 18) brush.text("IPI", centreOf(bar), "on-core", 9);
      }
    }
    for (const tick of x.ticks(8).filter(Number.isInteger)) {
      brush.text(formatCount(tick), { x: x(tick), y: size.height - AXIS / 2 + 1 }, "muted", 9);
    }
  }

  function describe(point: Point, size: Size): string {
    const { calls, x, lanes } = arrangeIn(size);
    const at = x.invert(point.x);
    const core = lanes.findLastIndex((lane) => lane.y <= point.y);
    const call = calls.find(
      (each) => each.core === core && (each.begin ?? 0) <= at && at < (each.end ?? status.steps),
    );
    const answers = calls.some(({ interrupts }) =>
      interrupts.some(([who, when]) => who === core && Math.abs(when + 0.5 - at) < 1),
    );
    const waited = waits.some((wait) => wait.core === core && wait.from <= at && at < wait.to);
    const doing = `${waited ? "waits in " : ""}${call?.text ?? "idle"}`;
    return `core ${core}, step ${Math.round(at)}: ${answers ? "answers a shootdown" : doing}`;
  }

  const rows = Math.min(Math.max(status.config.cores, 2.5), 4.75);
  return (
    <div className="timeline" style={{ "--rows": rows } as React.CSSProperties}>
      <Canvas
        className="lanes"
        label={`Timeline with one lane for each core, at step ${scene.position} of ${status.steps}. It shows ${plural(waits.length, "wait")}.`}
        paint={paint}
        dependsOn={[
          scene.recording,
          scene.recording.calls.version,
          status.steps,
          scene.moment.call?.id,
          from,
          to,
          states,
          steps.length,
          plain,
        ]}
        onPick={(point, size) => seek(Math.round(arrangeIn(size).x.invert(point.x)))}
        describe={describe}
      />
      <div
        className="playhead"
        style={{ translate: `${(100 * (scene.position - from)) / (to - from)}%` }}
      />
      <div ref={ref} className="incidents">
        <Incidents
          incidents={plain ? [] : incidentsIn(steps, layout.calls, status.hazards)}
          pointOf={({ core, index }) =>
            centreOf(barIn(layout.lanes[core] ?? NO_LANE, layout.x(index), layout.x(index + 1)))
          }
        />
      </div>
      <Zoom level={level} onChange={setLevel} />
    </div>
  );
}
