export interface Lane {
  y: number;
  height: number;
}

const TALL = 22;
const READABLE = 13;

/** One lane for each core. When they cannot all be read, the busy ones get the room. */
export function layoutLanes(cores: number, busy: ReadonlySet<number>, height: number): Lane[] {
  const even = Math.min(TALL, height / cores);
  const quiet = cores - busy.size;
  const favour = even < READABLE && busy.size > 0 && quiet > 0;
  const tall = favour ? Math.min(TALL, (height - Math.min(quiet, height / 4)) / busy.size) : even;
  const thin = favour ? (height - tall * busy.size) / quiet : even;
  let y = 0;
  return Array.from({ length: cores }, (_, core) => {
    const lane = { y, height: busy.has(core) ? tall : thin };
    y += lane.height;
    return lane;
  });
}
