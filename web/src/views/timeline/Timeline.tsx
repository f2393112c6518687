// One lane for each core, over the steps around the position.

import { scaleLinear } from "d3-scale";
import { ZoomIn, ZoomOut } from "lucide-react";
import { memo, useState } from "react";
import type { Call, Status } from "../../api/types";
import { type Lane, layoutLanes } from "../../layout/lanes";
import { seek } from "../../store/navigation";
import type { Scene } from "../../store/scene";
import { usePage } from "../../store/store";
import { formatCount } from "../../text/format";
import { CALLS_AROUND } from "../../trace/recording";
import { type Box, Brush, Canvas, centreOf, type Point } from "../../widgets/Canvas";
import { IconButton } from "../../widgets/controls";
import type { Size } from "../../widgets/Sized";
import { nameOf } from "../../wire/schema";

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

function paintCall(brush: Brush, call: Call, bar: Box, current: boolean): void {
  const colour = Brush.core(call.core);
  brush.fill(bar, "pane", 3);
  brush.fill(bar, colour, 3, current || bar.height < 6 ? 1 : 0.2);
  const room = Math.floor((bar.width - 6) / LETTER);
  const labels = [call.error ? `${call.function} ✕ ${call.error}` : call.text, call.function];
  const label = labels.find((each) => each.length <= room);
  if (bar.height < 10 || !label) return;
  const at = { x: bar.x + 5, y: centreOf(bar).y };
  brush.text(label, at, current ? "on-core" : "ink", Math.min(11, bar.height - 1), "left");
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

  function paint(brush: Brush, size: Size): void {
    const { calls, x, lanes } = arrangeIn(size);
    for (const [core, lane] of lanes.entries()) paintLane(brush, scene, core, lane, size.width);
    labelThinLanes(brush, lanes);
    for (const call of calls) {
      const lane = lanes[call.core];
      const current = call.id === scene.moment.call?.id;
      if (lane)
        paintCall(
          brush,
          call,
          barIn(lane, x(call.begin ?? 0), x(call.end ?? status.steps)),
          current,
        );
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
    return `core ${core}, step ${Math.round(at)}: ${answers ? "answers a shootdown" : (call?.text ?? "idle")}`;
  }

  const rows = Math.min(Math.max(status.config.cores, 2), 4.75);
  return (
    <div className="timeline" style={{ "--rows": rows } as React.CSSProperties}>
      <Canvas
        className="lanes"
        label={`Timeline with one lane for each core, at step ${scene.position} of ${status.steps}`}
        paint={paint}
        dependsOn={[
          scene.recording,
          scene.recording.calls.version,
          status.steps,
          scene.moment.call?.id,
          from,
          to,
          states,
          plain,
        ]}
        onPick={(point, size) => seek(Math.round(arrangeIn(size).x.invert(point.x)))}
        describe={describe}
      />
      <div
        className="playhead"
        style={{ translate: `${(100 * (scene.position - from)) / (to - from)}%` }}
      />
      <Zoom level={level} onChange={setLevel} />
    </div>
  );
}
