// The other kernels that a machine's program can be run on.

import {
  BASELINE,
  BUGS,
  DESIGNS,
  FITS,
  NO_APP,
  TUNED,
  TUNINGS,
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

function twinsBy(
  key: "design" | "fit" | "superblock_size" | "app" | "kernel",
  { config }: Status,
  sentences: Readonly<Record<string, string>>,
  titleOf: (value: string) => string,
): Twin[] {
  return Object.entries(sentences)
    .filter(([value]) => value !== config[key])
    .map(([value, about]) => ({ title: titleOf(value), about, variation: { [key]: value } }));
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
  const builds = Object.fromEntries(kernels.map((key) => [key, "A build of your own."]));
  return {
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
    Applications: twinsBy("app", status, apps, (app) =>
      app === NO_APP ? "Leave out the application" : `Link in ${withoutHash(app)}`,
    ),
    Bugs: Object.entries(BUGS)
      .filter(([bug]) => !bugs.includes(bug))
      .map(([bug, about]) => ({
        title: `Plant ${bug}`,
        about,
        variation: { bugs: [...bugs, bug] },
      })),
  };
}
