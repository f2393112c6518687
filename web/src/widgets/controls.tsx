import type { LucideIcon } from "lucide-react";
import { ToggleGroup } from "radix-ui";
import { type KeyboardEvent, memo } from "react";
import { Tip } from "./Tip";

export const CORE_COLOURS = 8;

/** Joins the class names that apply. */
export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

export function coreClass(core: number): string {
  return `core-${core % CORE_COLOURS}`;
}

export function CoreBadge({ core, hollow = false }: { core: number; hollow?: boolean }) {
  return (
    <span className={classes("badge", coreClass(core), hollow && "hollow")} data-core={core}>
      <span className="unseen">core </span>
      {core}
    </span>
  );
}

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  keys?: string;
  /** Shown beside the icon. */
  text?: string;
  className?: string;
  disabled?: boolean;
  pressed?: boolean;
  onClick(): void;
}

/** A button that cannot act stays focusable, so that the keyboard does not lose its place. */
export const IconButton = memo(function IconButton(props: IconButtonProps) {
  const { icon: Icon, label, keys, text, className, disabled, pressed, onClick } = props;
  return (
    <Tip text={label} keys={keys}>
      <button
        type="button"
        className={classes("button", !text && "square", className)}
        aria-label={text && !label.includes(text) ? `${text}: ${label}` : label}
        aria-disabled={disabled}
        aria-pressed={pressed}
        onClick={disabled ? undefined : () => onClick()}
      >
        <Icon aria-hidden />
        {text && <span className="button-text">{text}</span>}
      </button>
    </Tip>
  );
});

export interface Choice<T> {
  value: T;
  text: string;
  about: string;
  keys?: string;
}

interface SegmentedProps<T> {
  label: string;
  choices: readonly Choice<T>[];
  value: T;
  onChange(value: NoInfer<T>): void;
}

function SegmentedControl<T extends string>({
  label,
  choices,
  value,
  onChange,
}: SegmentedProps<T>) {
  return (
    // The arrow keys step through time everywhere, so they must not rove here.
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      rovingFocus={false}
      value={value}
      onValueChange={(next) => next && onChange(next as T)}
    >
      {choices.map((choice) => (
        <Tip key={choice.value} text={choice.about} keys={choice.keys}>
          <ToggleGroup.Item value={choice.value}>{choice.text}</ToggleGroup.Item>
        </Tip>
      ))}
    </ToggleGroup.Root>
  );
}

export const Segmented = memo(SegmentedControl) as typeof SegmentedControl;

/** Makes a shape in a drawing act as a button. */
export function pressable(label: string, onPress: () => void) {
  return {
    role: "button",
    tabIndex: 0,
    "aria-label": label,
    onClick: onPress,
    onKeyDown(event: KeyboardEvent) {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onPress();
    },
  };
}
