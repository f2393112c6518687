// The other kernels that a machine's program can be run on.

import {
  BASELINE,
  BUGS,
  DESIGNS,
  EVICTIONS,
  FITS,
  HEAPS,
  NO_APP,
  NO_DISK,
  OWN,
  TUNED,
  TUNINGS,
  USUAL_EVICTION,
  USUAL_HEAP,
  USUAL_SUPERBLOCK,
  withoutHash,
} from "../../api/options";
import type { Status, Variation } from "../../api/types";

export interface Twin {
  title: string;
  about: string;
  variation: Variation;
}

const SUPERBLOCK_SIZES = {
  "2M": "The smallest. Cores claim often, and reuse their holes early.",
  "64M": "A core claims another after a few large mappings.",
  [USUAL_SUPERBLOCK]: "The usual size.",
  "256G": "The largest. One is enough for most programs.",
};

const HEAP_SIZES = {
  "256K": "It soon runs out, and is too small for mimalloc.",
  "16M": "Room for four of mimalloc’s segments.",
};

function twinsBy(
  key: "design" | "fit" | "superblock_size" | "app" | "kernel" | "eviction" | "heap" | "heap_size",
  { config }: Status,
  sentences: Readonly<Record<string, string>>,
  titleOf: (value: string) => string,
): Twin[] {
  return Object.entries(sentences)
    .filter(([value]) => value !== config[key])
    .map(([value, about]) => ({ title: titleOf(value), about, variation: { [key]: value } }));
}

/** The choice `app` needs a function of the application's. */
function choicesFor(
  { application }: Status,
  sentences: Readonly<Record<string, string>>,
  hook: string,
) {
  const possible = Object.entries(sentences).filter(
    ([choice]) => choice !== OWN || application?.hooks.includes(hook),
  );
  return Object.fromEntries(possible.map(([choice, about]) => [choice, about.replaceAll("`", "")]));
}

function evictionTwins(status: Status): Twin[] {
  const { disk, resident_limit: limit } = status.config;
  if (disk === NO_DISK) return [];
  const limits = [
    { frames: limit + 1, about: "One more. Under FIFO, that can mean more faults." },
    { frames: 2 * limit, about: "Twice as many for mapped files." },
    { frames: Math.floor(limit / 2), about: "Half as many for mapped files." },
  ].filter(({ frames }) => frames >= 3 && frames <= 16384);
  return [
    ...twinsBy(
      "eviction",
      status,
      choicesFor(status, EVICTIONS, "app_evict"),
      (policy) => `Evict by ${policy}`,
    ),
    ...limits.map(({ frames, about }) => ({
      title: `Allow ${frames} frames`,
      about,
      variation: { resident_limit: frames },
    })),
  ];
}

function heapTwins(status: Status): Twin[] {
  const sizes = status.config.heap === USUAL_HEAP ? {} : HEAP_SIZES;
  return [
    ...twinsBy(
      "heap",
      status,
      choicesFor(status, HEAPS, "app_malloc"),
      (heap) => `Allocate with ${heap}`,
    ),
    ...twinsBy("heap_size", status, sizes, (size) => `Use a heap of ${size}`),
  ];
}

/** Another application cannot be expected to have this one's heap or policy. */
function withoutOwnHooks({ config }: Status, twin: Twin): Twin {
  const variation = {
    ...twin.variation,
    ...(config.heap === OWN && { heap: USUAL_HEAP }),
    ...(config.eviction === OWN && { eviction: USUAL_EVICTION }),
  };
  return { ...twin, variation };
}

/** What people most often want. */
export function usualTwins(status: Status): Twin[] {
  const rebuilt = {
    title: "Run it on the new build",
    about: "The kernel as it was built last.",
    variation: {},
  };
  const mended = {
    title: "Run it without planted bugs",
    about: "The same design, as it was written.",
    variation: { bugs: [] },
  };
  return [
    ...(status.build.is_outdated ? [rebuilt] : []),
    ...(status.config.bugs.length > 0 ? [mended] : []),
    ...twinsBy("design", status, DESIGNS, (design) =>
      design === BASELINE
        ? "Run it on the baseline"
        : design === TUNED
          ? "Run it with every tuning"
          : `Run it with ${design}`,
    ),
  ];
}

/** By their heading. `apps` has a sentence for each application. */
export function otherTwins(
  status: Status,
  apps: Record<string, string>,
  kernels: string[],
): Record<string, Twin[]> {
  const { bugs, design, tunings } = status.config;
  const sizes = design === BASELINE ? {} : SUPERBLOCK_SIZES;
  const tunable = design === BASELINE || design === TUNED ? {} : TUNINGS;
  // They come first on a machine that is about its allocator.
  const heaps = { Heaps: heapTwins(status) };
  const hasAllocator = status.config.heap !== USUAL_HEAP;
  const builds = Object.fromEntries(kernels.map((key) => [key, "A build of your own."]));
  return {
    Files: evictionTwins(status),
    ...(hasAllocator && heaps),
    Builds: twinsBy("kernel", status, builds, (key) => `Run it on ${withoutHash(key)}`),
    Tunings: Object.entries(tunable).map(([tuning, about]) => {
      const others = tunings.filter((each) => each !== tuning);
      return others.length < tunings.length
        ? { title: `Turn off ${tuning}`, about, variation: { tunings: others } }
        : { title: `Turn on ${tuning}`, about, variation: { tunings: [...others, tuning] } };
    }),
    Placement: [
      ...twinsBy("fit", status, FITS, (fit) => `Use ${fit} fit`),
      ...twinsBy("superblock_size", status, sizes, (size) => `Use superblocks of ${size}`),
    ],
    ...heaps,
    Applications: twinsBy("app", status, apps, (app) =>
      app === NO_APP ? "Leave out the application" : `Link in ${withoutHash(app)}`,
    ).map((twin) => withoutOwnHooks(status, twin)),
    Bugs: Object.entries(BUGS)
      .filter(([bug]) => !bugs.includes(bug))
      .map(([bug, about]) => ({
        title: `Plant ${bug}`,
        about,
        variation: { bugs: [...bugs, bug] },
      })),
  };
}
