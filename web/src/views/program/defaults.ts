// What a form's fields hold when it opens.

import { callsOf } from "../../api/application";
import type { Call } from "../../api/types";
import { locksHeldByHand } from "../../kernel/locks";
import { isKernelAddress } from "../../kernel/paging";
import { coreFor, useConsole } from "../../store/console";
import type { Scene } from "../../store/scene";
import { formatAddress } from "../../text/format";
import type { ParamSpec } from "../../wire/schema";
import { heldLockExpression } from "./lines";
import { addressInSystem } from "./systemValues";
import { valuesFor } from "./values";

/** For a call that gives something back, the call that handed it out. */
const UNDOES: Record<string, string> = {
  free: "malloc",
  frames_free: "frames_alloc",
  free_range: "reserve_range",
};
/** The calls that also make sense for an address in the linear map. */
const ANY_ADDRESS = [
  "load",
  "store",
  "touch",
  "pte",
  "virt_to_phys",
  "free",
  "realloc",
  "frames_free",
];

/** An application's functions bring no examples. */
const PLAIN_VALUES: Record<string, string> = { size: "64K", number: "1", value: "1" };

function undoneBy({ recording, names }: Scene, call: string): Call | undefined {
  return Object.entries(recording.status.names)
    .map(([name, value]) => names.callOf(name, value))
    .findLast((each) => each && each.function === UNDOES[call]);
}

function lockHeldByConsole(scene: Scene): string | undefined {
  const core = coreFor(useConsole.getState().core, scene.kernel.geometry.cores);
  const lock = locksHeldByHand(scene.kernel).find(({ byHand }) => byHand.includes(core));
  return lock && heldLockExpression(scene, lock.key);
}

function initialAddress(scene: Scene, call: string, param: ParamSpec): string {
  const { kernel, place } = scene;
  const fits = (address: bigint) => ANY_ADDRESS.includes(call) || !isKernelAddress(kernel, address);
  const group = callsOf(scene.recording.status)[call]?.group ?? "";
  const inSight = addressInSystem(scene, group, param) || (place.vma?.start ?? place.address);
  if (fits(inSight)) return scene.label(inSight) ?? formatAddress(inSight);
  const named = valuesFor(scene, param).find(({ value }) => fits(value));
  return named?.text ?? formatAddress(kernel.geometry.superblockBase);
}

export function initialValue(scene: Scene, call: string, param: ParamSpec): string {
  const undone = undoneBy(scene, call);
  if (undone?.name) {
    const asked = BigInt(undone.args[0] ?? 0);
    if (param.type === "address") return undone.name;
    return param.type === "size" && asked % 1024n === 0n ? `${asked / 1024n}K` : String(asked);
  }
  const [file] = param.name === "fd" && !("default" in param) ? valuesFor(scene, param) : [];
  if (file) return file.text;
  const known =
    (call === "unlock" ? lockHeldByConsole(scene) : param.example) ?? param.default?.toString();
  if (known !== undefined) return known;
  if (param.type === "address") return initialAddress(scene, call, param);
  return valuesFor(scene, param)[0]?.text ?? PLAIN_VALUES[param.type] ?? "";
}
