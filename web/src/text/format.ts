// Numbers as people read them.

const UNITS = ["", "K", "M", "G", "T", "P", "E"];
const grouping = new Intl.NumberFormat("en-US");

export function formatCount(count: number | bigint): string {
  return count >= 0 && count < 1000 ? String(count) : grouping.format(count);
}

export function plural(count: number | bigint, noun: string, many = `${noun}s`): string {
  return `${formatCount(count)} ${Number(count) === 1 ? noun : many}`;
}

export function hex(value: bigint): string {
  return `0x${value.toString(16)}`;
}

/** Grouped as the call language accepts it: 0x2000_3fff_c000. */
export function formatAddress(address: bigint): string {
  const digits = address.toString(16);
  return `0x${digits.length > 6 ? digits.replace(/\B(?=(.{4})+$)/g, "_") : digits}`;
}

/** The last digits, which tell neighbours apart. */
export function shortAddress(address: bigint, length = 8): string {
  const digits = address.toString(16);
  return digits.length > length ? `…${digits.slice(-length)}` : `0x${digits}`;
}

/** Rounds down, so that a range that has lost a page never reads as the round size it was. */
export function formatSize(bytes: bigint, exact = false): string {
  let unit = 0;
  const fits = (next: bigint) => bytes >= next && (!exact || bytes % next === 0n);
  while (fits(1n << BigInt(10 * (unit + 1)))) unit++;
  const tenths = (bytes * 10n) >> BigInt(10 * unit);
  const isWhole = bytes % (1n << BigInt(10 * unit)) === 0n;
  const number = isWhole ? `${tenths / 10n}` : `${tenths / 10n}.${tenths % 10n}`;
  return unit === 0 ? `${number} B` : `${number}${UNITS[unit]}`;
}

/** For sentences: 16 KiB. */
export function formatBytes(bytes: bigint): string {
  return formatSize(bytes)
    .replace(/([KMGTPE])$/, " $1iB")
    .replace(/ B$/, " bytes");
}

export function formatProt(prot: number): string {
  return `${prot & 1 ? "r" : "-"}${prot & 2 ? "w" : "-"}${prot & 4 ? "x" : "-"}`;
}

export function plainProt(prot: number): string {
  const rights = ["read", "write", "run"].filter((_, bit) => prot & (1 << bit));
  return rights.join(" + ") || "no access";
}

export function formatCores(cores: readonly number[], mostListed = 6): string {
  if (cores.length === 0) return "no core";
  if (cores.length > mostListed) return plural(cores.length, "core");
  return `${cores.length > 1 ? "cores" : "core"} ${cores.join(", ")}`;
}

/** Small numbers in decimal, as they were most likely typed. */
export function formatWord(value: bigint): string {
  const signed = BigInt.asIntN(64, value);
  return signed > -4096n && signed < 1_000_000n ? String(signed) : formatAddress(value);
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, Math.max(length - 1, 0))}…` : text;
}

/** Reads an address as people paste it: with or without 0x, grouped, or with a comma after it. */
export function parseAddress(text: string): bigint | null {
  const digits = text
    .trim()
    .replace(/[_`'\s]|[,;]$/g, "")
    .match(/^(?:0x)?([0-9a-f]{1,16})$/i)?.[1];
  return digits === undefined ? null : BigInt(`0x${digits}`);
}
