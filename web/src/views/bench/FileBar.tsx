// The open file's name, the saved files and the examples, for any editor.

import {
  Check,
  ChevronDown,
  Download,
  FilePlus,
  FileUp,
  FolderOpen,
  Trash2,
  X,
} from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import type { OpenFile, Shelf, SourceFile } from "../../files/shelf";
import { download } from "../../files/text";
import { useBench } from "../../store/bench";
import { IconButton } from "../../widgets/controls";
import { Banner } from "../shell/Banner";

export interface Sample extends SourceFile {
  title: string;
  description: string | null;
}

/** A text that must first be fetched. `open` is null while there is none. */
export interface Opener {
  title: string;
  description: string | null;
  open: (() => void) | null;
}

function Menu(props: { title: ReactNode; disabled?: boolean; children: ReactNode }) {
  const hasChosen = useRef(false);
  // After a choice the editor takes the keyboard, where letters would otherwise be commands.
  function onClose(event: Event): void {
    if (!hasChosen.current) return;
    hasChosen.current = false;
    event.preventDefault();
    useBench.setState(({ summons }) => ({ summons: summons + 1 }));
  }
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="button quiet" disabled={props.disabled}>
        {props.title} <ChevronDown aria-hidden />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        tabIndex={0}
        className="menu"
        align="end"
        sideOffset={6}
        collisionPadding={8}
        onCloseAutoFocus={onClose}
        onClick={() => {
          hasChosen.current = true;
        }}
      >
        {props.children}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}

function SavedMenu({ shelf }: { shelf: Shelf }) {
  const names = shelf.use((state) => state.names);
  const current = shelf.use(({ open }) => (open?.isSaved ? open.name : null));
  const picker = useRef<HTMLInputElement>(null);
  const title = (
    <>
      <FolderOpen aria-hidden /> Files
    </>
  );
  return (
    <div className="saved-files">
      <Menu title={title}>
        <DropdownMenu.Item onSelect={() => shelf.openNew()}>
          <FilePlus aria-hidden /> New
        </DropdownMenu.Item>
        <DropdownMenu.Item onSelect={() => picker.current?.click()}>
          <FileUp aria-hidden /> Import…
        </DropdownMenu.Item>
        <DropdownMenu.Label className="eyebrow">
          {names.length > 0 ? "Saved in this browser" : "Whatever you edit is saved here"}
        </DropdownMenu.Label>
        {names.map((name) => (
          <DropdownMenu.Item
            key={name}
            aria-current={name === current}
            onSelect={() => shelf.openSaved(name)}
          >
            {name === current ? <Check aria-hidden /> : <span />}
            <code>{name}</code>
          </DropdownMenu.Item>
        ))}
      </Menu>
      <input
        ref={picker}
        type="file"
        hidden
        multiple
        accept={[...shelf.options.extensions, ".txt"].join()}
        onChange={({ target }) => {
          void shelf.import([...(target.files ?? [])]);
          // Otherwise choosing the same file again would be no change.
          target.value = "";
        }}
      />
    </div>
  );
}

function Name({ shelf, open }: { shelf: Shelf; open: OpenFile }) {
  const [typed, setTyped] = useState<string | null>(null);
  const isAtRisk = shelf.use((state) => state.isAtRisk);
  function commit(): void {
    if (typed !== null) shelf.rename(typed);
    setTyped(null);
  }
  return (
    <div className="file-name">
      <input
        aria-label="Name of the file"
        title="Type to rename"
        autoComplete="off"
        spellCheck={false}
        style={{ width: `calc(${(typed ?? open.name).length}ch + 1.25rem)` }}
        value={typed ?? open.name}
        onChange={({ target }) => setTyped(target.value)}
        onBlur={commit}
        onKeyDown={({ key }) => {
          if (key === "Enter") commit();
          if (key === "Escape") setTyped(null);
        }}
      />
      {open.isSaved && !isAtRisk && <span className="muted">saved</span>}
    </div>
  );
}

const AT_RISK =
  "This browser’s storage is full or forbidden, so your text is not saved. Download it, or delete other files.";

function Remarks({ shelf }: { shelf: Shelf }) {
  const remark = shelf.use((state) => state.remark);
  const isAtRisk = shelf.use((state) => state.isAtRisk);
  return (
    <>
      {isAtRisk && <Banner tone="error" text={AT_RISK} />}
      {remark && (
        <Banner
          tone={remark.isError ? "error" : "info"}
          text={remark.text}
          action={remark.undo && { label: "Undo", run: remark.undo }}
        >
          <IconButton icon={X} className="quiet" label="Dismiss" onClick={() => shelf.dismiss()} />
        </Banner>
      )}
    </>
  );
}

interface FileBarProps {
  shelf: Shelf;
  /** What the menu of `samples` is called. */
  samplesTitle: string;
  samples: readonly (Sample | Opener)[];
  /** The pane's own buttons, which come first. */
  children: ReactNode;
}

export function FileBar({ shelf, samplesTitle, samples, children }: FileBarProps) {
  const open = shelf.use((state) => state.open);
  return (
    <>
      <div className="file-bar">
        {children}
        {open && <Name key={open.id} shelf={shelf} open={open} />}
        <div className="samples">
          <Menu title={samplesTitle} disabled={samples.length === 0}>
            {samples.map((sample) => (
              <DropdownMenu.Item
                key={sample.title}
                disabled={"open" in sample && !sample.open}
                onSelect={() => ("open" in sample ? sample.open?.() : shelf.openExample(sample))}
              >
                <strong>{sample.title}</strong>
                <span className="muted">{sample.description}</span>
              </DropdownMenu.Item>
            ))}
          </Menu>
        </div>
        <SavedMenu shelf={shelf} />
        <IconButton
          icon={Download}
          className="quiet"
          label="Download this file"
          disabled={!open}
          onClick={() => open && download(open.name, open.source)}
        />
        <IconButton
          icon={Trash2}
          className="quiet"
          label="Delete this file"
          disabled={!open?.isSaved}
          onClick={() => shelf.remove()}
        />
      </div>
      <Remarks shelf={shelf} />
    </>
  );
}
