import { ChevronDown, CircleDot, LocateFixed } from "lucide-react";
import { useEffect, useState } from "react";
import { isOwnFile } from "../../api/application";
import type { Panel } from "../../api/gdb";
import { toggleAt } from "../../gdb/breakpoints";
import { isSubsystem } from "../../gdb/stacks";
import { command, tellGdb } from "../../store/gdb";
import { report } from "../../store/navigation";
import { usePage } from "../../store/store";
import { IconButton } from "../../widgets/controls";
import { type Option, Picker } from "../../widgets/Picker";
import { PROBES } from "../../wire/schema";
import { useSourceFile } from "../step/sourceFiles";
import { Listing } from "./Listing";
import type { Spot } from "./useSpot";

/** These stand for no line of the kernel. */
const NOT_IN_SOURCE = /^(gdb_|free_run)/;
const PROBE_OPTIONS = Object.entries(PROBES)
  .filter(([name]) => !NOT_IN_SOURCE.test(name))
  .map(([value, { title }]) => ({ value, about: title }));

/** The files that have code, the application's and the subsystem's first. */
function useFiles(): Option[] {
  const [files, setFiles] = useState<Option[]>([]);
  const api = usePage(({ recording }) => recording?.api);
  useEffect(() => {
    api?.sources().then((paths) => {
      const code = paths.filter(
        (path) => isOwnFile(path) || (/\.(cc|h|S)$/.test(path) && !path.includes("/host/")),
      );
      const rank = (path: string) =>
        [isOwnFile(path), path.startsWith("guest/vms/"), isSubsystem(path), true].indexOf(true);
      setFiles(code.toSorted((a, b) => rank(a) - rank(b)).map((value) => ({ value })));
    }, report);
  }, [api]);
  return files;
}

interface SourceViewProps {
  panel: Panel | null;
  spot: Spot;
  current: Spot | null;
  onShow(spot: Spot): void;
}

export function SourceView({ panel, spot, current, onShow }: SourceViewProps) {
  const files = useFiles();
  const { file, problem } = useSourceFile(spot.file);
  const breakpoints = panel?.breakpoints ?? [];
  const isAttached = panel !== null && panel.state !== "detached";
  function toggle(line: number): void {
    if (isAttached) toggleAt(breakpoints, spot.file, line).forEach(tellGdb);
  }
  return (
    <section className="gdb-source" aria-label="Source">
      <div className="gdb-head">
        <Picker
          label="Source file"
          options={files}
          onPick={(path) => onShow({ file: path, line: 1 })}
        >
          <button
            type="button"
            className="button small quiet file"
            aria-label={`${spot.file}: open another file`}
          >
            <code>{spot.file}</code> <ChevronDown aria-hidden />
          </button>
        </Picker>
        <IconButton
          icon={LocateFixed}
          className="small quiet"
          label="Show the current line"
          disabled={!current}
          onClick={() => current && onShow({ ...current })}
        />
        <Picker
          label="Probe"
          options={PROBE_OPTIONS}
          onPick={(name) => command(`vm break ${name}`)}
        >
          <button type="button" className="button small quiet to-right" disabled={!isAttached}>
            <CircleDot aria-hidden /> Break on a probe
          </button>
        </Picker>
      </div>
      {file ? (
        <Listing
          key={spot.file}
          lines={file.lines}
          target={spot}
          current={current?.file === spot.file ? current.line : null}
          breakpoints={breakpoints.filter((each) => each.file === spot.file)}
          onToggle={toggle}
        />
      ) : (
        <p className="empty">{problem ?? "Loading…"}</p>
      )}
    </section>
  );
}
