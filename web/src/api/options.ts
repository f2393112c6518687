// What a machine can be booted with or run by itself: each choice's name and its sentence.

import { OPTIONS } from "../wire/generated";

type Sentences = Readonly<Record<string, string>>;

export const DESIGNS: Sentences = OPTIONS.Design;
export const BUGS: Sentences = OPTIONS.Bug;
export const FITS: Sentences = OPTIONS.Fit;
export const APPS: Sentences = OPTIONS.App;
export const WORKLOADS: Sentences = OPTIONS.Workload;

export const BASELINE = "global";
export const NO_APP = "none";
export const USUAL_FIT = "first";
export const USUAL_SUPERBLOCK = "1G";

/** The server knows the user's own applications and kernels as `name@hash`. */
export function withoutHash(key: string): string {
  return key.replace(/@\w+$/, "");
}

export function designName(design: string): string {
  return design === BASELINE ? "baseline" : design;
}
