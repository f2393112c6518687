// A clock: its slots in a ring, and the hand.

import { arc } from "d3-shape";
import type { ReactNode } from "react";
import { classes } from "../../widgets/controls";
import { Drawing, type Size } from "../../widgets/Sized";
import { TONES, type Tone, toned } from "./tones";

/** With more slots than this, each sector shows the first page among several. */
const MOST_SECTORS = 96;
const LETTER = 6.5;

export interface Slot {
  tone: Tone;
  text: string;
  about: string;
  onPick(): void;
}

interface DialProps {
  heading: ReactNode;
  foot: string;
  slots: number;
  hand: number;
  current: number | undefined;
  slotAt(slot: number): Slot | null;
  isMarked(slot: number): boolean;
}

function Face({ size, slots, hand, current, slotAt, isMarked }: DialProps & { size: Size }) {
  const outerRadius = Math.min(size.width, size.height) / 2 - 2;
  const count = Math.min(slots, MOST_SECTORS);
  const innerRadius = outerRadius * (count > 32 ? 0.76 : 0.6);
  const turn = (2 * Math.PI) / count;
  const shape = arc().cornerRadius(count > 32 ? 1 : 4);
  const sectors = Array.from({ length: count }, (_, index) => {
    const [from, to] = [index, index + 1].map((each) => Math.ceil((each * slots) / count)) as [
      number,
      number,
    ];
    let [at, slot] = [from, slotAt(from)];
    while (!slot && ++at < to) slot = slotAt(at);
    const startAngle = (index - 0.5) * turn;
    const padAngle = Math.min(0.045, turn / 4);
    const sector = { innerRadius, outerRadius, startAngle, endAngle: startAngle + turn, padAngle };
    const [x, y] = shape.centroid(sector);
    const fits = slot && slot.text.length * LETTER < ((innerRadius + outerRadius) / 2) * turn;
    const isCurrent = current !== undefined && from <= current && current < to;
    return (
      // biome-ignore lint/a11y/noStaticElementInteractions: the cells beside it take the keys
      <g
        key={from}
        className={classes(
          "shape",
          isCurrent && "selected",
          isMarked(slot ? at : from) && "changed",
        )}
        {...toned(slot?.tone ?? TONES.absent)}
        onClick={slot?.onPick}
      >
        <title>{slot ? `Slot ${at}: ${slot.about}` : `Slot ${from}: empty`}</title>
        <path d={shape(sector) ?? ""} />
        {fits && (
          <text x={x} y={y}>
            {slot?.text}
          </text>
        )}
      </g>
    );
  });
  const tip = innerRadius - 3;
  const degrees = (360 * Math.floor((hand * count) / slots)) / count;
  return (
    <g
      className={classes(count > 32 && "crowded")}
      transform={`translate(${size.width / 2} ${size.height / 2})`}
    >
      {sectors}
      <g className="hand" transform={`rotate(${degrees})`} data-hand={hand}>
        <path d={`M-1.5,0V${9 - tip}H-5L0,${-tip}L5,${9 - tip}H1.5V0Z`} />
        <circle r={4} />
      </g>
    </g>
  );
}

export function Dial(props: DialProps) {
  return (
    <div className="system-part dial">
      <div className="part-head">
        <h3>{props.heading}</h3>
      </div>
      <Drawing className="dial-face" label={`A clock of ${props.slots} slots`}>
        {(size) => <Face {...props} size={size} />}
      </Drawing>
      <p className="part-foot">{props.foot}</p>
    </div>
  );
}
