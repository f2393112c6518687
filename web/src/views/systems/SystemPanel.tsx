// The systems above the kernel API, one at a time, over the four layers.

import { ChevronDown, ChevronRight } from "lucide-react";
import { type ComponentType, useLayoutEffect } from "react";
import { ALLOCATOR_LOCK, FILES_LOCK, holdersOf, REGION_LOCK, readLock } from "../../kernel/locks";
import type { SystemName } from "../../kernel/systems/systems";
import type { Scene } from "../../store/scene";
import { choiceAt, showSystem, useSystems } from "../../store/systems";
import { countersOf, systemTitle } from "../../text/systems";
import { classes, Segmented } from "../../widgets/controls";
import { LockState } from "../kernel/LockState";
import { ExmapView } from "./ExmapView";
import { FilesView } from "./FilesView";
import { AllocatorView } from "./heap/AllocatorView";
import { SnapshotsView } from "./SnapshotsView";
import { hasChanged } from "./touched";
import { VmcacheView } from "./VmcacheView";

interface Tab {
  View: ComponentType<{ scene: Scene }>;
  about: string;
  lock?: number;
}

const TABS: Record<SystemName, Tab> = {
  files: { View: FilesView, about: "The disk, its files and the page cache", lock: FILES_LOCK },
  vmcache: { View: VmcacheView, about: "The buffer manager, and the B+tree in its pages" },
  exmap: { View: ExmapView, about: "The surface, and the frames of its pool" },
  snapshots: { View: SnapshotsView, about: "The region and its snapshots", lock: REGION_LOCK },
  heap: { View: AllocatorView, about: "What serves malloc", lock: ALLOCATOR_LOCK },
};

function useTab(scene: Scene, systems: SystemName[]): SystemName {
  const { tab, focus } = choiceAt(scene, useSystems());
  useLayoutEffect(() => useSystems.setState({ tab, focus }), [tab, focus]);
  const usual = systems.find((each) => each !== "files") ?? "files";
  return systems.find((each) => each === tab) ?? usual;
}

export function SystemPanel({ scene, systems }: { scene: Scene; systems: SystemName[] }) {
  const open = useSystems((state) => state.open);
  const tab = useTab(scene, systems);
  const { View, lock: key } = TABS[tab];
  const lock = key === undefined ? null : readLock(scene.kernel, key);
  const Arrow = open ? ChevronDown : ChevronRight;
  return (
    <section
      className={classes("system-panel", open && "open")}
      aria-label="Systems"
      data-system={tab}
    >
      <div className="layer-head">
        <button
          type="button"
          className="layer-toggle"
          aria-expanded={open}
          aria-label="The systems"
          title={open ? "Fold the systems" : "Unfold the systems"}
          onClick={() => useSystems.setState({ open: !open })}
        >
          <Arrow aria-hidden />
        </button>
        {systems.length === 1 ? (
          <h2>{systemTitle(scene.kernel, tab)}</h2>
        ) : (
          <Segmented
            label="System"
            choices={systems.map((value) => ({
              value,
              text: systemTitle(scene.kernel, value),
              about: TABS[value].about,
            }))}
            value={tab}
            onChange={(chosen) => showSystem(scene, chosen)}
          />
        )}
        {lock && holdersOf(lock).length > 0 && <LockState lock={lock} brief={systems.length > 2} />}
        <ul className="system-counters">
          {countersOf(scene.kernel, tab).map(({ name, figure, about, field }) => (
            <li key={name} className={classes(hasChanged(scene, field) && "changed")} title={about}>
              {name} <b>{figure}</b>
            </li>
          ))}
        </ul>
      </div>
      {open && <View scene={scene} />}
    </section>
  );
}
