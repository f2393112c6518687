import type { ReactNode } from "react";
import { presentationOf } from "../../share/presentation";
import { USUAL } from "../../store/arrangement";
import type { Link } from "../../store/link";

interface OptionProps {
  checked: boolean;
  onChange(checked: boolean): void;
}

export function Option({ checked, onChange, children }: OptionProps & { children: ReactNode }) {
  return (
    <label className="share-option">
      <input
        type="checkbox"
        checked={checked}
        onChange={({ target }) => onChange(target.checked)}
      />
      <span>{children}</span>
    </label>
  );
}

export function PresentOption(props: OptionProps) {
  return <Option {...props}>Open as a presentation</Option>;
}

export function presented(place: Partial<Link>, isWanted: boolean): Partial<Link> {
  const present = isWanted ? presentationOf(place.layers) : null;
  return { ...place, arrangement: { ...USUAL, ...place.arrangement, present } };
}
