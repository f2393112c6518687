import { Download } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { machineApi } from "../../api/client";
import { NO_DISK } from "../../api/options";
import { saveJournal } from "../../store/branches";
import { usePage } from "../../store/store";
import { IconButton } from "../../widgets/controls";

/** A machine without a disk has only its journal to give, so it needs no menu. */
export function Downloads() {
  const id = usePage(({ status }) => status?.id);
  const disk = usePage(({ status }) => status?.config.disk);
  if (!id || disk === NO_DISK)
    return <IconButton icon={Download} label="Save the journal" keys="S" onClick={saveJournal} />;
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="button square" aria-label="Save the journal or the disk">
        <Download aria-hidden />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="menu" side="top" align="end" sideOffset={6}>
          <DropdownMenu.Item onSelect={() => void saveJournal()}>
            <strong>Save the journal</strong>
            <span className="muted">The calls and their order, which rebuild this machine.</span>
          </DropdownMenu.Item>
          <DropdownMenu.Item asChild>
            <a href={machineApi(id).diskUrl()} download>
              <strong>Download the disk image</strong>
              <span className="muted">
                All {disk} as the live machine has written them, without its dirty pages.
              </span>
            </a>
          </DropdownMenu.Item>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
