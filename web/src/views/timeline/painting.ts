// Paints the lanes: calls, whose turn each step was, waits and interrupts.

import type { ScaleLinear } from "d3-scale";
import type { Call } from "../../api/types";
import type { Lane } from "../../layout/lanes";
import { type Incident, type Stretch, turnsIn } from "../../race/incidents";
import type { Scene } from "../../store/scene";
import { formatCount } from "../../text/format";
import { hasEnded } from "../../trace/moment";
import { type Box, Brush, centreOf } from "../../widgets/Canvas";
import type { Size } from "../../widgets/Sized";
import { nameOf } from "../../wire/schema";
import type { Step } from "../../wire/steps";

/** The margins for the lanes' labels. The playhead's track in timeline.css has the same. */
export const LEFT = 56;
export const RIGHT = 64;
export const AXIS = 14;
const LABELLED_LANE = 9;
const LABELLED_BAR = 10;
const LETTER = 6.4;
const NO_LANE: Lane = { y: 0, height: 0 };

export interface Layout {
  calls: Call[];
  x: ScaleLinear<number, number>;
  lanes: Lane[];
}

export interface Happenings {
  steps: Step[];
  waits: Stretch[];
  incidents: Incident[];
  /** Each a core's answer to a shootdown. */
  interrupts: Stretch[];
}

export function boxOf({ x, lanes }: Layout, { core, from, to }: Stretch): Box {
  const lane = lanes[core] ?? NO_LANE;
  const margin = lane.height > 8 ? 1.5 : 0;
  return {
    x: x(from),
    y: lane.y + margin,
    width: Math.max(x(to) - x(from) - 1, 1.5),
    height: Math.max(lane.height - 2 * margin, 2),
  };
}

/** The kernel's word for a core, but for what it cannot know: a call not yet begun, or its own end. */
export function stateOf({ kernel, position, recording, halt }: Scene, core: number): string {
  const state = nameOf("core.state", kernel.table.get("core.state", core));
  const { steps, failure, held } = recording.status;
  if (position !== steps) return state;
  if (failure) return "stopped";
  if (halt && state !== "idle") return "halted";
  return state === "idle" && held.some((each) => each.core === core) ? "ready" : state;
}

function paintLane(brush: Brush, scene: Scene, core: number, lane: Lane, width: number): void {
  const middle = lane.y + lane.height / 2;
  // Of lanes that are too thin to tell apart, every few get a line.
  if (core % Math.ceil(4 / lane.height) === 0)
    brush.fill({ x: LEFT, y: middle - 0.5, width: width - LEFT - RIGHT, height: 1 }, "line");
  if (lane.height < LABELLED_LANE) return;
  const size = Math.min(11, lane.height - 1);
  const state = stateOf(scene, core);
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
  const height = bar.height < LABELLED_BAR ? bar.height : Math.round(bar.height / 4.5);
  return { ...bar, y: bar.y + bar.height - height, height };
}

/** Writes the first of the labels that fits. */
function label(brush: Brush, room: Box, labels: string[], colour: string): void {
  const text = labels.find((each) => each.length * LETTER <= room.width - 6);
  if (text)
    brush.text(
      text,
      { x: room.x + 5, y: centreOf(room).y },
      colour,
      Math.min(11, room.height + 1),
      "left",
    );
}

function paintCalls(
  brush: Brush,
  scene: Scene,
  layout: Layout,
  { steps, waits, incidents }: Happenings,
): void {
  const { calls, x } = layout;
  const racing = new Set(
    calls.filter((call) => calls.some((other) => overlap(call, other))).map(({ id }) => id),
  );
  const marked = [...waits, ...incidents.map(({ core, index }) => ({ core, from: index }))];
  for (const call of calls) {
    const { core, id } = call;
    const from = call.begin ?? 0;
    const bar = boxOf(layout, { core, from, to: call.end ?? scene.recording.status.steps });
    const solid = !racing.has(id) && (id === scene.moment.call?.id || bar.height < 6);
    brush.fill(bar, "pane", 3);
    brush.fill(bar, Brush.core(core), 3, solid ? 1 : 0.2);
    if (bar.height < LABELLED_BAR) continue;
    const inTheWay = marked.filter((mark) => mark.core === core && mark.from >= from);
    const width = Math.min(bar.width, ...inTheWay.map((mark) => x(mark.from) - bar.x));
    const height = bar.height - (racing.has(id) ? footOf(bar).height : 0);
    // The reader of an exported page has yet to see how a later call ends.
    const isTold = scene.recording.status.activity !== "recorded" || hasEnded(call, scene.position);
    const whole = call.error && isTold ? `${call.function} ✕ ${call.error}` : call.text;
    label(brush, { ...bar, width, height }, [whole, call.function], solid ? "on-core" : "ink");
  }
  for (const turn of turnsIn(steps.filter(({ call }) => racing.has(call ?? -1))))
    brush.fill(footOf(boxOf(layout, turn)), Brush.core(turn.core));
}

export function paintTimeline(
  brush: Brush,
  size: Size,
  scene: Scene,
  layout: Layout,
  happenings: Happenings,
): void {
  const { x, lanes } = layout;
  for (const [core, lane] of lanes.entries()) paintLane(brush, scene, core, lane, size.width);
  labelThinLanes(brush, lanes);
  paintCalls(brush, scene, layout, happenings);
  for (const wait of happenings.waits) {
    brush.fill(boxOf(layout, wait), "mark-soft");
    brush.hatch(boxOf(layout, wait), "mark");
  }
  for (const interrupt of happenings.interrupts) {
    const bar = boxOf(layout, interrupt);
    brush.fill({ ...bar, width: Math.max(bar.width, 3) }, Brush.core(interrupt.core), 1.5);
    if (bar.height >= LABELLED_BAR && bar.width > 18)
      brush.text("IPI", centreOf(bar), "on-core", 9);
  }
  const fork = scene.recording.status.parent?.step;
  if (fork && x(fork) > LEFT && x(fork) < size.width - RIGHT)
    brush.fill({ x: x(fork) - 1, y: 0, width: 1.5, height: size.height - AXIS }, "accent");
  for (const tick of x.ticks(8).filter(Number.isInteger))
    brush.text(formatCount(tick), { x: x(tick), y: size.height - AXIS / 2 + 1 }, "muted", 9);
}
