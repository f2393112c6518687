// What a machine can be booted with or run by itself: each choice's name and its sentence.

import { OPTIONS } from "../wire/generated";

type Sentences = Readonly<Record<string, string>>;

export const DESIGNS: Sentences = OPTIONS.Design;
export const TUNINGS: Sentences = OPTIONS.Tuning;
export const BUGS: Sentences = OPTIONS.Bug;
export const FITS: Sentences = OPTIONS.Fit;
export const APPS: Sentences = OPTIONS.App;
export const BENCHMARKS: Sentences = OPTIONS.Benchmark;
export const WORKLOADS: Sentences = OPTIONS.Workload;

export const BASELINE = "global";
export const TUNED = "tuned";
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

/** Those that the design's name does not tell. The baseline has none, and `tuned` has all. */
export function extraTunings({ design, tunings }: { design: string; tunings?: string[] }) {
  return design === BASELINE || design === TUNED ? [] : (tunings ?? []);
}
