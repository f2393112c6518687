// A labelled ring around the thing that the prose points at. It stays until the next key or click.

import { Crosshair } from "lucide-react";
import { useEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { type Spot, useSpot } from "../../store/pointing";

const LEAST_MARGIN = 3;
const LABEL_ROOM = 72;

function find({ selectors }: Spot): Element | undefined {
  return selectors
    .map((selector) => document.querySelector(selector))
    .find((each): each is Element => each?.checkVisibility({ visibilityProperty: true }) ?? false);
}

function place(ring: HTMLElement, spot: Spot, thing: Element): void {
  const box = thing.getBoundingClientRect();
  const end = spot.downTo && document.querySelector(spot.downTo)?.getBoundingClientRect();
  // A column's heading reaches to the next column, so its ring moves left into the gap.
  const shift = end ? 12 : 0;
  const [left, top] = [Math.max(box.left - shift, LEAST_MARGIN), box.top];
  const right = Math.min(box.right - shift, innerWidth - LEAST_MARGIN);
  const bottom = Math.min((end || box).bottom, innerHeight - LEAST_MARGIN);
  ring.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
  const lower = innerHeight - bottom < LABEL_ROOM ? "inside" : "below";
  ring.dataset.label = top < LABEL_ROOM ? lower : "above";
}

export function Spotlight() {
  const spot = useSpot((state) => state.spot);
  const ring = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!spot) return;
    let revealed: Element | undefined;
    // The thing may yet be drawn, or move while a layer unfolds.
    let frame = requestAnimationFrame(function track() {
      const thing = find(spot);
      if (thing && thing !== revealed) thing.scrollIntoView({ block: "nearest" });
      revealed = thing;
      if (ring.current) ring.current.hidden = !thing;
      if (ring.current && thing) place(ring.current, spot, thing);
      frame = requestAnimationFrame(track);
    });
    const leaving = new AbortController();
    const options = { capture: true, signal: leaving.signal };
    for (const type of ["pointerdown", "keydown"])
      window.addEventListener(type, () => useSpot.setState({ spot: null }), options);
    return () => {
      cancelAnimationFrame(frame);
      leaving.abort();
    };
  }, [spot]);
  return createPortal(
    <div role="status">
      {spot && (
        <div ref={ring} className="spotlight" hidden>
          <span>
            <Crosshair aria-hidden />
            <span className="unseen">Showing </span>
            {spot.label}
          </span>
        </div>
      )}
    </div>,
    document.body,
  );
}
