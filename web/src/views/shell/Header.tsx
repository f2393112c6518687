import { ALargeSmall, ChevronDown, CircleHelp, Cpu, FolderOpen, Moon, Sun } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { memo } from "react";
import icon from "../../icon.svg";
import { openExample } from "../../store/machines";
import { useLook, usePreferences } from "../../store/preferences";
import { openDialog, showView, usePage, type View } from "../../store/store";
import { plural } from "../../text/format";
import { type Choice, IconButton, Segmented } from "../../widgets/controls";
import { AddressBox } from "./AddressBox";
import { Liveness } from "./Liveness";

const VIEW_CHOICES: Choice<View>[] = [
  { value: "basics", text: "Basics", about: "Pages, the page table and frames", keys: "V" },
  { value: "kernel", text: "Kernel", about: "Every structure inside the kernel", keys: "V" },
];

function ExamplesMenu() {
  const examples = usePage((page) => page.examples);
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="button quiet" disabled={examples.length === 0}>
        Examples <ChevronDown aria-hidden />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content className="menu" align="start" sideOffset={6} collisionPadding={8}>
        {(["scenario", "log"] as const).map((kind) => (
          <DropdownMenu.Group key={kind}>
            <DropdownMenu.Label className="eyebrow">
              {kind === "log" ? "Recorded programs" : "Scenarios"}
            </DropdownMenu.Label>
            {examples
              .filter((example) => example.kind === kind)
              .map((example) => (
                <DropdownMenu.Item key={example.name} onSelect={() => void openExample(example)}>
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

function MachineButton() {
  const text = usePage(({ status }) =>
    status ? `${plural(status.config.cores, "core")} · ${status.config.memory}` : "New machine",
  );
  const open = () => openDialog({ name: "new" });
  return <IconButton icon={Cpu} className="quiet" text={text} label="New machine" onClick={open} />;
}

function LookButtons() {
  const dark = useLook((look) => look.theme === "dark");
  const largeType = usePreferences((preferences) => preferences.largeType);
  return (
    <>
      <IconButton
        icon={ALargeSmall}
        className="quiet"
        label="Large type"
        pressed={largeType}
        onClick={() => usePreferences.setState({ largeType: !largeType })}
      />
      <IconButton
        icon={dark ? Sun : Moon}
        className="quiet"
        label={dark ? "Light theme" : "Dark theme"}
        onClick={() => usePreferences.setState({ theme: dark ? "light" : "dark" })}
      />
    </>
  );
}

export const Header = memo(function Header() {
  const view = usePage((page) => page.view);
  return (
    <header className="header">
      <h1>
        <img src={icon} alt="" />
        <span>pagewalk</span>
      </h1>
      <Segmented label="View" choices={VIEW_CHOICES} value={view} onChange={showView} />
      <ExamplesMenu />
      <IconButton
        icon={FolderOpen}
        className="quiet"
        text="Open"
        label="Open a scenario or an strace log"
        keys="O"
        onClick={() => openDialog({ name: "open" })}
      />
      <MachineButton />
      <AddressBox />
      <Liveness />
      <LookButtons />
      <IconButton
        icon={CircleHelp}
        className="quiet"
        label="Keys and glossary"
        keys="?"
        onClick={() => openDialog({ name: "help" })}
      />
    </header>
  );
});
