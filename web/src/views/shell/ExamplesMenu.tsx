import { group } from "d3-array";
import { ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { openExample } from "../../store/machines";
import { usePage } from "../../store/store";

export function ExamplesMenu() {
  const examples = usePage((page) => page.examples);
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="button quiet" disabled={examples.length === 0}>
        Examples <ChevronDown aria-hidden />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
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
                title={example.description ?? undefined}
                onSelect={() => void openExample(example)}
              >
                <strong>{example.title}</strong>
                <span className="muted">{example.description}</span>
              </DropdownMenu.Item>
            ))}
          </DropdownMenu.Group>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
