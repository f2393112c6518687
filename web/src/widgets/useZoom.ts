import { scaleLinear } from "d3-scale";
import { select } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import { useCallback, useRef } from "react";

export type Span = [first: number, end: number];

const FEWEST = 8;

/** Lets the wheel zoom and a drag pan over `total` items, starting from whatever span is shown. */
export function useZoom(span: Span, total: number, onZoom: (span: Span) => void) {
  const shown = useRef(span);
  shown.current = span;
  return useCallback(
    (element: HTMLDivElement) => {
      const whole = () => scaleLinear([0, total], [0, element.clientWidth]);
      const behaviour = zoom<HTMLDivElement, unknown>()
        .scaleExtent([1, total / FEWEST])
        .clickDistance(4)
        .on("zoom", ({ transform, sourceEvent }) => {
          if (sourceEvent) onZoom(transform.rescaleX(whole()).domain() as Span);
        });
      // The span also moves by other means, so each gesture starts by taking it over.
      function takeOver(): void {
        const [first, end] = shown.current;
        const transform = zoomIdentity.scale(total / (end - first)).translate(-whole()(first), 0);
        behaviour.translateExtent([
          [0, 0],
          [element.clientWidth, element.clientHeight],
        ]);
        target.property("__zoom", transform);
      }
      const target = select(element)
        .on("wheel.span mousedown.span touchstart.span", takeOver, { capture: true, passive: true })
        .call(behaviour);
      return () => void target.on(".span .zoom", null);
    },
    [total, onZoom],
  );
}
