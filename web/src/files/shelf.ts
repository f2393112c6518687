// The saved files of one editor, and the one that is open. Every edit is saved at once.

import { create, type StoreApi, type UseBoundStore } from "zustand";
import { messageOf } from "../api/client";
import { withoutTextSuffix } from "../store/bench";
import { SavedFiles } from "./saved";
import { readSource } from "./text";

export interface SourceFile {
  name: string;
  source: string;
}

export interface OpenFile extends SourceFile {
  /** Changes when another file is opened, and not when this one is edited or renamed. */
  id: number;
  /** False for an example or a new file, until its first edit makes a saved file of it. */
  isSaved: boolean;
}

export interface ShelfState {
  open: OpenFile | null;
  names: string[];
  /** The browser has refused to store some text. */
  isAtRisk: boolean;
  remark: { text: string; isError: boolean; undo?(): void } | null;
}

export interface ShelfOptions {
  /** Part of the keys in the storage, so it must never change. */
  kind: string;
  /** The first is given to a name that has none of them. */
  extensions: readonly [string, ...string[]];
  /** What a new file holds. */
  template: string;
  /** Goes before the name of an example once it is edited. */
  prefixOfCopies?: string;
}

/** Where files stay, and where a tab notes its own place. A browser may forbid both. */
export interface Storages {
  lasting: Storage | null;
  ofTab: Storage | null;
}

const LONGEST_NAME = 80;

export class Shelf {
  readonly use: UseBoundStore<StoreApi<ShelfState>>;
  private readonly files: SavedFiles;
  private readonly places: SavedFiles[];
  private opened = 0;
  /** The id of the latest file that was opened as an example. */
  private example = 0;

  constructor(
    readonly options: ShelfOptions,
    { lasting, ofTab }: Storages,
  ) {
    this.files = new SavedFiles(options.kind, lasting);
    this.places = [ofTab, lasting].map((storage) => new SavedFiles("open", storage));
    const names = this.files.names();
    this.use = create<ShelfState>(() => ({ open: null, names, isAtRisk: false, remark: null }));
    const last = this.lastPlace();
    if (last.startsWith("saved/")) this.openSaved(last.slice("saved/".length));
  }

  get open(): OpenFile | null {
    return this.use.getState().open;
  }

  /** Unless a file is open: the example that was open last, else the first, else a new file. */
  fallBackOn(examples: readonly SourceFile[]): void {
    if (this.open) return;
    const last = this.lastPlace();
    const example = examples.find(({ name }) => last === `example/${this.nameFor(name)}`);
    const chosen = example ?? examples[0];
    if (chosen) this.openExample(chosen);
    else this.openNew();
  }

  openSaved(name: string): void {
    const source = this.files.read(name);
    if (source !== null) this.show({ id: ++this.opened, name, source, isSaved: true });
  }

  openExample({ name, source }: SourceFile): void {
    this.example = ++this.opened;
    this.show({ id: this.opened, name: this.nameFor(name), source, isSaved: false });
  }

  openNew(): void {
    const name = this.unusedName(this.nameFor("untitled"));
    this.show({ id: ++this.opened, name, source: this.options.template, isSaved: false });
  }

  edit(source: string): void {
    const { open } = this;
    if (!open || source === open.source) return;
    const isExample = open.id === this.example && !open.isSaved;
    const wanted = isExample ? (this.options.prefixOfCopies ?? "") + open.name : open.name;
    // If another tab has written the file unnoticed, both texts stay.
    const name = this.isUpToDate(open) ? open.name : this.unusedName(wanted);
    this.files.write(name, source);
    this.show({ ...open, name, source, isSaved: true });
    if (name !== wanted) this.say(`You have another ${wanted}, so this one is now ${name}.`);
  }

  /** Also saves an example. A name that is taken is refused. */
  rename(wanted: string): boolean {
    this.refresh();
    const { open } = this;
    if (!open || !wanted.trim()) return false;
    const name = this.nameFor(wanted);
    if (name === open.name && open.isSaved) return true;
    if (this.files.read(name) !== null) {
      this.complain(`You have a ${name} already. Choose another name.`);
      return false;
    }
    this.files.write(name, open.source);
    if (open.isSaved) this.files.remove(open.name);
    this.show({ ...open, name, isSaved: true });
    return true;
  }

  remove(): void {
    const { open } = this;
    this.refresh();
    // What another tab has written unnoticed is shown first.
    if (!open?.isSaved || open !== this.open) return;
    this.files.remove(open.name);
    const [next] = this.files.names();
    if (next) this.openSaved(next);
    else this.openNew();
    this.say(`${open.name} is deleted.`, () => this.add(open));
  }

  /** Never replaces a saved file: one with the same name and another text gets a new name. */
  add({ name: wanted, source }: SourceFile): void {
    const name = this.nameFor(wanted);
    const free = this.unusedName(name, source);
    this.files.write(free, source);
    this.openSaved(free);
    if (free !== name) this.say(`You have another ${name}, so this one is ${free}.`);
  }

  async import(files: readonly File[]): Promise<void> {
    const problems: string[] = [];
    for (const file of files) {
      try {
        this.add({ name: withoutTextSuffix(file.name), source: await readSource(file) });
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
    if (problems.length > 0) this.complain(problems.join(" "));
  }

  /** Takes in what other tabs have saved. A file that they deleted stays open, unsaved. */
  refresh(): void {
    const { open } = this;
    const source = open?.isSaved ? this.files.read(open.name) : undefined;
    if (open && source !== undefined && source !== open.source)
      this.use.setState({
        open: source === null ? { ...open, isSaved: false } : { ...open, source },
      });
    this.use.setState({ names: this.files.names() });
  }

  dismiss(): void {
    this.use.setState({ remark: null });
  }

  complain(text: string): void {
    this.use.setState({ remark: { text, isError: true } });
  }

  private say(text: string, undo?: () => void): void {
    this.use.setState({ remark: { text, isError: false, undo } });
  }

  private isUpToDate({ isSaved, name, source }: OpenFile): boolean {
    return isSaved && this.files.read(name) === source;
  }

  private lastPlace(): string {
    return this.places.map((place) => place.read(this.options.kind)).find(Boolean) ?? "";
  }

  private show(open: OpenFile): void {
    const before = this.open;
    if (open.id !== before?.id || open.name !== before.name || open.isSaved !== before.isSaved) {
      const where = `${open.isSaved ? "saved" : "example"}/${open.name}`;
      for (const place of this.places) place.write(this.options.kind, where);
      this.use.setState({ names: this.files.names(), remark: null });
    }
    this.use.setState({ open, isAtRisk: this.files.hasRefused });
  }

  /** A name that every file system takes, with one of the extensions. */
  private nameFor(wanted: string): string {
    const { extensions } = this.options;
    const name = wanted.trim().replace(/[\p{Cc}/\\:*?"<>|]/gu, "-");
    const ending = extensions.find((each) => name.toLowerCase().endsWith(each));
    const stem = name.slice(0, name.length - (ending?.length ?? 0));
    return ([...stem].slice(0, LONGEST_NAME).join("") || "untitled") + (ending ?? extensions[0]);
  }

  /** A file that holds `source` already counts as unused. */
  private unusedName(name: string, source?: string): string {
    for (let count = 1; ; count++) {
      const candidate = count === 1 ? name : name.replace(/(?=\.\w+$)/, `-${count}`);
      const stored = this.files.read(candidate);
      if (stored === null || stored === source) return candidate;
    }
  }
}

function allowed(storage: () => Storage): Storage | null {
  try {
    return storage();
  } catch {
    return null;
  }
}

/** A shelf in this browser's storage, kept in step with its other tabs. */
export function createShelf(options: ShelfOptions): Shelf {
  const storages = { lasting: allowed(() => localStorage), ofTab: allowed(() => sessionStorage) };
  const shelf = new Shelf(options, storages);
  window.addEventListener("storage", () => shelf.refresh());
  window.addEventListener("pageshow", () => shelf.refresh());
  window.addEventListener("beforeunload", (event) => {
    if (shelf.use.getState().isAtRisk) event.preventDefault();
  });
  return shelf;
}
