import { type MouseEvent, useLayoutEffect, useRef } from "react";
import { create } from "zustand";
import { useLook } from "../store/preferences";
import { CORE_COLOURS, classes } from "./controls";
import { type Size, useSize } from "./Sized";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point, Size {}

const useFontsLoaded = create<number>(() => 0);
document.fonts.addEventListener("loadingdone", () => useFontsLoaded.setState((n) => n + 1, true));

/** Setting a font is slow, so each canvas has one and scales it. */
const FONT_SIZE = 11;

export const STRIPE = 5;

const colours = new Map<string, string>();

/** Paints in the style sheet's colours, which it takes by name. */
export class Brush {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly theme: string,
  ) {}

  static core(core: number): string {
    return `core-${core % CORE_COLOURS}`;
  }

  fill({ x, y, width, height }: Box, colour: string, radius = 0, alpha = 1): void {
    const { context } = this;
    context.fillStyle = this.colour(colour);
    context.globalAlpha = alpha;
    if (radius > 0 && width > 2 * radius) {
      context.beginPath();
      context.roundRect(x, y, width, height, radius);
      context.fill();
    } else {
      context.fillRect(x, y, width, height);
    }
    context.globalAlpha = 1;
  }

  outline({ x, y, width, height }: Box, colour: string, radius = 0, lineWidth = 1): void {
    const { context } = this;
    context.strokeStyle = this.colour(colour);
    context.lineWidth = lineWidth;
    context.beginPath();
    context.roundRect(x, y, width, height, radius);
    context.stroke();
  }

  /** `shape` is an SVG path. */
  path(shape: string, colour: string, lineWidth: number): void {
    this.context.strokeStyle = this.colour(colour);
    this.context.lineWidth = lineWidth;
    this.context.stroke(new Path2D(shape));
  }

  /** Slanted stripes, which tell a stretch apart without its colour. */
  hatch({ x, y, width, height }: Box, colour: string): void {
    const { context } = this;
    context.save();
    context.beginPath();
    context.rect(x, y, width, height);
    context.clip();
    context.beginPath();
    for (let left = x - height; left < x + width; left += STRIPE) {
      context.moveTo(left, y + height);
      context.lineTo(left + height, y);
    }
    context.strokeStyle = this.colour(colour);
    context.lineWidth = 1;
    context.stroke();
    context.restore();
  }

  /** A grid of shades from 0 to 1, given column by column. One image is far quicker than its cells. */
  shades(box: Box, columns: readonly (readonly number[])[], colour: string): void {
    const [width, height] = [columns.length, columns[0]?.length ?? 0];
    const grid = height > 0 && new OffscreenCanvas(width, height).getContext("2d");
    if (!grid) return;
    const image = new ImageData(width, height);
    for (const [x, column] of columns.entries()) {
      for (const [y, shade] of column.entries()) image.data[4 * (y * width + x) + 3] = 255 * shade;
    }
    grid.putImageData(image, 0, 0);
    grid.globalCompositeOperation = "source-in";
    grid.fillStyle = this.colour(colour);
    grid.fillRect(0, 0, width, height);
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(grid.canvas, box.x, box.y, box.width, box.height);
  }

  /** A line through the points, with the area down to `floor` tinted. */
  curve(points: readonly Point[], floor: number, colour: string): void {
    const { context } = this;
    context.beginPath();
    for (const { x, y } of points) context.lineTo(x, y);
    context.strokeStyle = context.fillStyle = this.colour(colour);
    context.lineWidth = 1.25;
    context.lineJoin = "round";
    context.stroke();
    context.lineTo(points.at(-1)?.x ?? 0, floor);
    context.lineTo(points[0]?.x ?? 0, floor);
    context.globalAlpha = 0.16;
    context.fill();
    context.globalAlpha = 1;
  }

  text(
    text: string,
    at: Point,
    colour: string,
    size = 11,
    align: CanvasTextAlign = "center",
  ): void {
    const { context } = this;
    context.fillStyle = this.colour(colour);
    context.textAlign = align;
    context.save();
    context.translate(at.x, at.y + 0.5);
    context.scale(size / FONT_SIZE, size / FONT_SIZE);
    context.fillText(text, 0, 0);
    context.restore();
  }

  private colour(name: string): string {
    const key = `${this.theme} ${name}`;
    const known =
      colours.get(key) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
    colours.set(key, known);
    return known;
  }
}

export function grow({ x, y, width, height }: Box, by: number): Box {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

export function centreOf({ x, y, width, height }: Box): Point {
  return { x: x + width / 2, y: y + height / 2 };
}

const painters = new WeakMap<HTMLCanvasElement, (brush: Brush) => void>();

/** Paints what a canvas shows once more, with another brush. */
export function painterOf(canvas: HTMLCanvasElement) {
  return painters.get(canvas);
}

interface CanvasProps {
  className: string;
  /** What the picture says, for those who cannot see it. */
  label: string;
  paint(brush: Brush, size: Size): void;
  /** With this, it is painted again only when one of these values changes. */
  dependsOn?: readonly unknown[];
  onPick?(point: Point, size: Size): void;
  describe?(point: Point, size: Size): string;
}

export function Canvas({ className, label, paint, dependsOn, onPick, describe }: CanvasProps) {
  const { ref, size, scale } = useSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useLook((look) => look.theme);
  const fonts = useFontsLoaded();
  const density = scale * devicePixelRatio;
  const [width, height] = [Math.round(size.width * density), Math.round(size.height * density)];

  useLayoutEffect(
    () => {
      const context = canvas.current?.getContext("2d");
      if (!context || width === 0 || height === 0) return;
      context.setTransform(density, 0, 0, density, 0, 0);
      context.clearRect(0, 0, width, height);
      if (context.textBaseline !== "middle") {
        context.textBaseline = "middle";
        context.font = `600 ${FONT_SIZE}px "Inter Variable", sans-serif`;
      }
      paint(new Brush(context, theme), size);
      painters.set(context.canvas, (brush) => paint(brush, size));
    },

    dependsOn && [...dependsOn, width, height, density, theme, fonts],
  );

  const pointOf = ({ nativeEvent }: MouseEvent) => ({
    x: nativeEvent.offsetX / scale,
    y: nativeEvent.offsetY / scale,
  });
  return (
    <div ref={ref} className={classes("drawing", className)}>
      <canvas
        ref={canvas}
        width={width}
        height={height}
        role="img"
        aria-label={label}
        onClick={(event) => onPick?.(pointOf(event), size)}
        onPointerMove={(event) => {
          event.currentTarget.title = describe?.(pointOf(event), size) ?? "";
        }}
      />
    </div>
  );
}
