// Drawings are laid out in units of a sixteenth of a rem, so they grow with the type.

import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useLook } from "../store/preferences";
import { classes } from "./controls";

export interface Size {
  width: number;
  height: number;
}

export function useSize<T extends HTMLElement>() {
  const ref = useRef<T>(null);
  const [pixels, setPixels] = useState<Size>({ width: 0, height: 0 });
  const scale = useLook((look) => look.scale);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => {
      const [width, height] = [element.clientWidth, element.clientHeight];
      setPixels((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return { ref, scale, size: { width: pixels.width / scale, height: pixels.height / scale } };
}

interface DrawingProps {
  className: string;
  label: string;
  children(size: Size): ReactNode;
}

/** An SVG that fills the room that the style sheet gives it. */
export function Drawing({ className, label, children }: DrawingProps) {
  const { ref, size } = useSize<HTMLDivElement>();
  return (
    <div ref={ref} className={classes("drawing", className)}>
      {size.width > 0 && size.height > 0 && (
        // biome-ignore lint/a11y/useSemanticElements: a fieldset cannot be drawn in
        <svg viewBox={`0 0 ${size.width} ${size.height}`} role="group" aria-label={label}>
          {children(size)}
        </svg>
      )}
    </div>
  );
}
