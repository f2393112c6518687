// A long list on the server, of which the page keeps the parts that it used last.

export interface PagesOptions<T> {
  pageSize: number;
  /** How many pages to keep. */
  capacity: number;
  fetch(start: number, count: number): Promise<{ start: number; items: T[] }>;
  /** The indices that exist now, and a number that grows whenever the list may have changed. */
  extent(): { first: number; end: number; revision: number };
  /** Whether an item can no longer change. */
  isFinal(item: T): boolean;
}

interface Page<T> {
  items: (T | undefined)[];
  /** Every item below this index is present and final. */
  finalUpTo: number;
  revision: number;
  loading: Promise<void> | null;
}

export class Pages<T> {
  /** Grows whenever items arrive. */
  version = 0;
  private readonly pages = new Map<number, Page<T>>();

  constructor(private readonly options: PagesOptions<T>) {}

  at(index: number): T | undefined {
    const { pageSize } = this.options;
    return this.pages.get(Math.floor(index / pageSize))?.items[index % pageSize];
  }

  /** The items from `from` up to `to` that are here. */
  slice(from: number, to: number): T[] {
    const items: T[] = [];
    for (let index = Math.max(from, 0); index < to; index++) {
      const item = this.at(index);
      if (item !== undefined) items.push(item);
    }
    return items;
  }

  all(): T[] {
    return [...this.pages]
      .sort(([a], [b]) => a - b)
      .flatMap(([, page]) => page.items.filter((item) => item !== undefined));
  }

  /** Makes the items from `from` up to `to` present and current, as far as they exist. */
  async load(from: number, to: number): Promise<void> {
    const { pageSize, extent } = this.options;
    const { first, end } = extent();
    const [low, high] = [Math.max(from, first), Math.min(to, end)];
    const loads: Promise<void>[] = [];
    for (let n = Math.floor(low / pageSize); low < high && n * pageSize < high; n++) {
      loads.push(this.loadPage(n, Math.min(high, (n + 1) * pageSize)));
    }
    await Promise.all(loads);
  }

  private async loadPage(number: number, neededUpTo: number): Promise<void> {
    const page = this.use(number);
    const { revision } = this.options.extent();
    while (page.finalUpTo < neededUpTo && page.revision < revision) {
      page.loading ??= this.fill(page, number).finally(() => {
        page.loading = null;
      });
      await page.loading;
    }
  }

  private async fill(page: Page<T>, number: number): Promise<void> {
    const { pageSize, fetch, extent, isFinal } = this.options;
    const { first, revision } = extent();
    const base = number * pageSize;
    const from = Math.max(page.finalUpTo, first);
    if (from < base + pageSize) {
      const { start, items } = await fetch(from, base + pageSize - from);
      for (const [offset, item] of items.entries()) {
        if (start + offset < base + pageSize) page.items[start + offset - base] = item;
      }
      const unsettled = items.findIndex((item) => !isFinal(item));
      page.finalUpTo = start + (unsettled < 0 ? items.length : unsettled);
    }
    page.revision = revision;
    this.version++;
  }

  // A Map keeps its order of insertion, so its first page is the one used longest ago.
  private use(number: number): Page<T> {
    const finalUpTo = number * this.options.pageSize;
    const page = this.pages.get(number) ?? { items: [], finalUpTo, revision: -1, loading: null };
    this.pages.delete(number);
    this.pages.set(number, page);
    for (const oldest of this.pages.keys()) {
      if (this.pages.size <= this.options.capacity) break;
      this.pages.delete(oldest);
    }
    return page;
  }
}
