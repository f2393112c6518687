import { Bug, HardDrive } from "lucide-react";
import {
  APPS,
  BASELINE,
  BUGS,
  DESIGNS,
  EVICTIONS,
  extraTunings,
  FITS,
  HEAPS,
  NO_APP,
  NO_DISK,
  OWN,
  TUNED,
  TUNINGS,
  USUAL_FIT,
  USUAL_HEAP,
  USUAL_HEAP_SIZE,
  USUAL_SUPERBLOCK,
  withoutHash,
} from "../../api/options";
import type { Config } from "../../api/types";
import { capitalise, plural } from "../../text/format";
import { Tip } from "../../widgets/Tip";

const INSIDE_OSV =
  "The subsystem runs inside a stock OSv kernel. Addresses and frames differ from those on pagewalk’s own kernel, and OSv chooses the frames, so a rewind may find other ones.";

function Tag({
  kind,
  about,
  children,
}: {
  kind: string;
  about: string;
  children: React.ReactNode;
}) {
  return (
    <Tip text={about}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the explanation must open by keyboard */}
      <span className={`config-tag ${kind}`} tabIndex={0}>
        {children}
      </span>
    </Tip>
  );
}

/** Whatever makes this kernel differ from the usual one. */
export function ConfigTags({ config }: { config: Config }) {
  const { design, bugs, app, platform, kernel, fit, superblock_size: size } = config;
  const { disk, resident_limit, eviction, heap, heap_size } = config;
  const hasOtherSize = size !== USUAL_SUPERBLOCK && design !== BASELINE;
  const placement = [fit !== USUAL_FIT && `${fit} fit`, hasOtherSize && size].filter(Boolean);
  const sizeSentence = hasOtherSize ? ` Each superblock has ${size}.` : "";
  const tunings = design === TUNED ? Object.keys(TUNINGS) : extraTunings(config);
  return (
    <>
      {platform === "osv" && (
        <Tag kind="platform" about={INSIDE_OSV}>
          OSv
        </Tag>
      )}
      {design === BASELINE && (
        <Tag kind="baseline" about={DESIGNS[design] ?? ""}>
          baseline
        </Tag>
      )}
      {tunings.length > 0 && (
        <Tag kind="placement" about={tunings.map((each) => `${each}: ${TUNINGS[each]}`).join(" ")}>
          {design === TUNED
            ? TUNED
            : tunings.length === 1
              ? tunings[0]
              : `${tunings.length} tunings`}
        </Tag>
      )}
      {placement.length > 0 && (
        <Tag kind="placement" about={`${capitalise(fit)} fit: ${FITS[fit]}${sizeSentence}`}>
          {placement.join(" · ")}
        </Tag>
      )}
      {disk !== NO_DISK && (
        <Tag
          kind="system"
          about={`A disk of ${disk}. Mapped files may have ${plural(resident_limit, "frame")}, and ${eviction} chooses the page to evict: ${EVICTIONS[eviction]?.replaceAll("`", "")}`}
        >
          <HardDrive aria-hidden />
          <span className="unseen">Disk: </span>
          {disk}
        </Tag>
      )}
      {heap !== USUAL_HEAP && (
        <Tag
          kind="system"
          about={`What serves malloc${heap_size === USUAL_HEAP_SIZE ? "" : `, from ${heap_size}`}: ${HEAPS[heap]?.replaceAll("`", "")}`}
        >
          {heap === OWN ? "own heap" : heap}
        </Tag>
      )}
      {kernel && (
        <Tag kind="build" about={`${withoutHash(kernel)} is a build of your own.`}>
          <span className="tag-name">{withoutHash(kernel)}</span>
        </Tag>
      )}
      {bugs.length > 0 && (
        <Tag kind="bugs" about={bugs.map((bug) => `${bug}: ${BUGS[bug]}`).join(" ")}>
          <Bug aria-hidden />
          <span className="unseen">Planted: </span>
          {bugs.length === 1 ? bugs[0] : `${bugs.length} bugs`}
        </Tag>
      )}
      {app !== NO_APP && (
        <Tag
          kind="application"
          about={APPS[app] ?? `${withoutHash(app)} is linked into this kernel.`}
        >
          <span className="tag-name">{withoutHash(app)}</span>
        </Tag>
      )}
    </>
  );
}
