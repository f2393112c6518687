// A table's values as people read them.

import { formatAddress, formatBytes, formatCount } from "../text/format";
import type { Cell, Unit } from "./events";

const FRACTION = new Intl.NumberFormat("en-US", {
  maximumSignificantDigits: 4,
  maximumFractionDigits: 1,
  roundingPriority: "morePrecision",
} as Intl.NumberFormatOptions);

/** Only an integer past 2^53 comes as a string. Other digits are the user's text. */
function integerOf(cell: Cell): bigint | null {
  if (typeof cell === "number") return Number.isSafeInteger(cell) ? BigInt(cell) : null;
  return cell && /^-?[1-9]\d{15,}$/.test(cell) && !Number.isSafeInteger(+cell)
    ? BigInt(cell)
    : null;
}

export function numberOf(cell: Cell): number | null {
  return typeof cell === "number" || integerOf(cell) !== null ? Number(cell) : null;
}

export function formatCell(cell: Cell, unit: Unit): string {
  const value = numberOf(cell);
  if (value === null) return String(cell ?? "–");
  const sign = value < 0 ? "−" : "";
  const size = Math.abs(value);
  const isRounded = unit === "bytes" && size >= 1024;
  const integer = integerOf(cell) ?? (isRounded ? BigInt(Math.round(value)) : null);
  if (integer === null)
    return sign + (size < 1e-4 || size >= 1e15 ? size.toExponential(3) : FRACTION.format(size));
  const magnitude = integer < 0n ? -integer : integer;
  if (unit === "address") return sign + formatAddress(magnitude);
  return sign + (unit === "bytes" && size < 2 ** 70 ? formatBytes : formatCount)(magnitude);
}
