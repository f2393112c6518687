// What the systems on a machine offer for the arguments of their calls.

import { regionViews } from "../../kernel/systems/region";
import { filesOf } from "../../kernel/systems/storage";
import type { Scene } from "../../store/scene";
import { formatSize } from "../../text/format";
import { unpackName } from "../../text/systems";
import type { ParamSpec } from "../../wire/schema";
import type { Value } from "./values";

/** The latest first, and by the name that `open`'s result was given, if any. */
export function descriptors({ kernel, names, recording }: Scene): Value[] {
  const bound = Object.entries(recording.status.names);
  return filesOf(kernel)
    .reverse()
    .map(({ descriptor, name, blocks }) => {
      const value = BigInt(descriptor);
      const [text = String(descriptor)] =
        bound.findLast(
          ([each, hex]) => BigInt(hex) === value && names.callOf(each, hex)?.function === "open",
        ) ?? [];
      const about = `${unpackName(name)}, ${formatSize(BigInt(blocks) * 4096n)}`;
      return { text, label: text, about, type: "number", value };
    });
}

/** Where a call of that group makes sense, or 0. */
export function addressInSystem({ kernel }: Scene, group: string, param: ParamSpec): bigint {
  if (group === "exmap" && param.name === "addr") return kernel.table.get("exmap.start");
  if (group !== "Snapshots") return 0n;
  const [region, newest] = regionViews(kernel);
  if (!region?.start) return 0n;
  if (param.name === "snapshot") return newest?.start ?? 0n;
  return region.start + (param.name === "to" ? 8n : 0n);
}

/** People leave out the quotation marks around a file's name. */
export function asArgument({ type }: ParamSpec, typed: string): string {
  return type === "name" && !/^\s*["']/.test(typed) ? `"${typed.trim()}"` : typed;
}
