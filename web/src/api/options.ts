// What a machine can be booted with or run by itself: each choice's name and its sentence.

import { OPTIONS } from "../wire/generated";

type Sentences = Readonly<Record<string, string>>;

export const DESIGNS: Sentences = OPTIONS.Design;
export const TUNINGS: Sentences = OPTIONS.Tuning;
export const BUGS: Sentences = OPTIONS.Bug;
export const FITS: Sentences = OPTIONS.Fit;
export const HEAPS: Sentences = OPTIONS.HeapKind;
export const EVICTIONS: Sentences = OPTIONS.Eviction;
export const APPS: Sentences = OPTIONS.App;
export const BENCHMARKS: Sentences = OPTIONS.Benchmark;
export const WORKLOADS: Sentences = OPTIONS.Workload;

export const BASELINE = "global";
export const TUNED = "tuned";
export const NO_APP = "none";
export const USUAL_FIT = "first";
export const USUAL_SUPERBLOCK = "1G";
export const NO_DISK = "0";
export const USUAL_RESIDENT_LIMIT = 1024;
export const USUAL_EVICTION = "clock";
export const USUAL_HEAP = "pools";
export const USUAL_HEAP_SIZE = "0";
/** As `heap` or `eviction`: the application's own. */
export const OWN = "app";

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
