// Files in the browser's storage. People keep their work here, so every later page must read
// version 1: the key `pagewalk-KIND:NAME` holds {"version": 1, "source": "…"}.
// Each file has a key of its own, so two tabs that save different files cannot undo each other.

const VERSION = 1;

export class SavedFiles {
  /** What the storage refused. It lasts as long as the page. */
  private readonly refused = new Map<string, string>();
  private readonly prefix: string;

  constructor(
    kind: string,
    private readonly storage: Storage | null,
  ) {
    this.prefix = `pagewalk-${kind}:`;
  }

  get hasRefused(): boolean {
    return this.refused.size > 0;
  }

  names(): string[] {
    const { storage, prefix } = this;
    const stored = Array.from({ length: storage?.length ?? 0 }, (_, index) => storage?.key(index))
      .filter((key) => key?.startsWith(prefix))
      .map((key) => (key as string).slice(prefix.length));
    return [...new Set([...stored, ...this.refused.keys()])].sort((a, b) =>
      a.localeCompare(b, "en", { numeric: true }),
    );
  }

  /** A damaged entry is given as it stands, so that its text can be rescued. */
  read(name: string): string | null {
    const refused = this.refused.get(name);
    const entry = this.storage?.getItem(this.prefix + name) ?? null;
    if (refused !== undefined || entry === null) return refused ?? null;
    try {
      const { source } = JSON.parse(entry);
      return typeof source === "string" ? source : entry;
    } catch {
      return entry;
    }
  }

  write(name: string, source: string): void {
    this.refused.set(name, source);
    this.storeRefused();
  }

  remove(name: string): void {
    this.refused.delete(name);
    this.storage?.removeItem(this.prefix + name);
    this.storeRefused();
  }

  private storeRefused(): void {
    if (!this.storage) return;
    for (const [name, source] of this.refused) {
      try {
        this.storage.setItem(this.prefix + name, JSON.stringify({ version: VERSION, source }));
        this.refused.delete(name);
      } catch {
        // The storage is full. The next write or removal tries again.
      }
    }
  }
}
