// The kernel's state as a table, and the reducer that moves it. Nothing here knows the kernel.

import { FIELDS, type Field } from "./schema";

export interface Change {
  field: Field;
  key: bigint;
  before: bigint;
  after: bigint;
  /** How many consecutive keys changed alike. */
  run: number;
}

/** entity → key → field → value, as the server sends it. */
export type Entities = Record<string, Record<string, Record<string, string>>>;

type Watcher = (key: bigint, before: bigint, after: bigint) => void;

interface Column {
  values: Map<bigint, bigint>;
  fallback: bigint;
  version: number;
  watchers: Watcher[];
}

export class Table {
  private readonly columns = {} as Record<Field, Column>;
  private readonly derived = new Map<string, { version: number; value: unknown }>();

  constructor(entities: Entities = {}) {
    for (const field of Object.keys(FIELDS) as Field[]) {
      const fallback = BigInt(FIELDS[field].default);
      this.columns[field] = { values: new Map(), fallback, version: 0, watchers: [] };
    }
    for (const [entity, rows] of Object.entries(entities)) this.load(entity, rows);
  }

  /** How many values differ from their defaults. */
  get size(): number {
    return Object.values(this.columns).reduce((sum, { values }) => sum + values.size, 0);
  }

  get(field: Field, key: bigint | number = 0n): bigint {
    const column = this.columns[field];
    return column.values.get(typeof key === "bigint" ? key : BigInt(key)) ?? column.fallback;
  }

  number(field: Field, key: bigint | number = 0n): number {
    return Number(this.get(field, key));
  }

  /** Every key whose value differs from the default. */
  column(field: Field): ReadonlyMap<bigint, bigint> {
    return this.columns[field].values;
  }

  apply(changes: readonly Change[]): void {
    for (const { field, key, after, run } of changes) this.set(field, key, after, run);
  }

  undo(changes: readonly Change[]): void {
    for (const { field, key, before, run } of changes.toReversed()) {
      this.set(field, key, before, run);
    }
  }

  /** Tells `watcher` of every later change to the field. */
  onChange(field: Field, watcher: Watcher): void {
    this.columns[field].watchers.push(watcher);
  }

  /** Tells `watcher` of the field's present values, and then of every change to it. */
  watch(field: Field, watcher: Watcher): void {
    const column = this.columns[field];
    this.onChange(field, watcher);
    for (const [key, value] of column.values) watcher(key, column.fallback, value);
  }

  /** Keeps the result of `compute` under `name` until one of `fields` changes. */
  derive<T>(name: string, fields: readonly Field[], compute: () => T): T {
    const version = fields.reduce((sum, field) => sum + this.columns[field].version, 0);
    const kept = this.derived.get(name);
    if (kept?.version === version) return kept.value as T;
    const value = compute();
    this.derived.set(name, { version, value });
    return value;
  }

  /** A state can have a million values, so this loop allocates as little as it can. */
  private load(entity: string, rows: Entities[string]): void {
    const columns: Record<string, Column | undefined> = {};
    for (const key in rows) {
      const [row, fields] = [BigInt(key), rows[key]];
      for (const name in fields) {
        columns[name] ??= this.columns[`${entity}.${name}` as Field];
        const column = columns[name];
        const value = BigInt(fields[name] as string);
        if (column && value !== column.fallback) column.values.set(row, value);
      }
    }
  }

  private set(field: Field, first: bigint, value: bigint, run: number): void {
    const column = this.columns[field];
    column.version++;
    for (let key = first, left = run; left > 0; key++, left--) {
      for (const watcher of column.watchers) {
        watcher(key, column.values.get(key) ?? column.fallback, value);
      }
      if (value === column.fallback) column.values.delete(key);
      else column.values.set(key, value);
    }
  }
}
