import { group } from "d3-array";
import { ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState } from "react";
import type { Example } from "../../api/types";
import { openExample } from "../../store/machines";
import { usePage } from "../../store/store";

export function ExamplesMenu() {
  const examples = usePage((page) => page.examples);
  const [pointedAt, pointAt] = useState<Example>();
  const described = pointedAt ?? examples[0];
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="button quiet" disabled={examples.length === 0}>
        Examples <ChevronDown aria-hidden />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        tabIndex={0}
        className="menu examples"
        align="start"
        sideOffset={6}
        collisionPadding={8}
      >
        {[...group(examples, (example) => example.group)].map(([name, members]) => (
          <DropdownMenu.Group key={name} aria-label={name}>
            <DropdownMenu.Label className="eyebrow">{name}</DropdownMenu.Label>
            {members.map((example) => (
              <DropdownMenu.Item
                key={example.name}
                aria-description={example.description ?? undefined}
                onFocus={() => pointAt(example)}
                onSelect={() => void openExample(example)}
              >
                {example.title}
              </DropdownMenu.Item>
            ))}
          </DropdownMenu.Group>
        ))}
        <p className="about-example" aria-hidden>
          <strong>{described?.title}</strong>
          <br />
          {described?.description}
        </p>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
