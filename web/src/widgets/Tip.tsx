import { Tooltip } from "radix-ui";
import { memo, type ReactElement, type ReactNode } from "react";
import { GLOSSARY, markTerms, type TermName } from "../text/glossary";

interface TipProps {
  text: string;
  keys?: string;
  children: ReactElement;
}

export function Tip({ text, keys, children }: TipProps) {
  return (
    <Tooltip.Root>
      <Tooltip.Trigger asChild>{children}</Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content className="tip" sideOffset={6} collisionPadding={8}>
          {text} {keys && <kbd>{keys}</kbd>}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}

/** A word that explains itself on hover and on focus. */
export const Term = memo(function Term(props: { name: TermName; children?: ReactNode }) {
  return (
    <Tip text={GLOSSARY[props.name]}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the explanation must open by keyboard */}
      <span className="term" tabIndex={0}>
        {props.children ?? props.name}
      </span>
    </Tip>
  );
});

/** A sentence whose terms explain themselves. */
export const Prose = memo(function Prose({ text }: { text: string }) {
  return markTerms(text).map(({ text: piece, term, isCode }, index) => {
    const key = term ?? index;
    if (isCode) return <code key={key}>{piece}</code>;
    if (!term) return piece;
    return (
      <Term key={key} name={term}>
        {piece}
      </Term>
    );
  });
});
