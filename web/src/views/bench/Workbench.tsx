// Editors beside the picture, for scripts, applications and scenarios. Loaded on demand.

import { AppWindow, FlaskConical, ScrollText, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { lazy, memo, Suspense, useState } from "react";
import { BENCH_TABS, type BenchTab, closeBench, useBench } from "../../store/bench";
import { useBenchWidth, usePreferences } from "../../store/preferences";
import { IconButton } from "../../widgets/controls";
import { Splitter } from "../../widgets/Splitter";
import "../../styles/bench.css";
import "../../styles/results.css";

const PANES = {
  script: {
    title: "Script",
    about: "Python, in your browser",
    icon: FlaskConical,
    Pane: lazy(() => import("../script/ScriptPane")),
  },
  app: {
    title: "Application",
    about: "C or C++, inside the kernel",
    icon: AppWindow,
    Pane: lazy(() => import("../app/AppPane")),
  },
  scenario: {
    title: "Scenario",
    about: "Scenarios and lessons, in YAML",
    icon: ScrollText,
    Pane: lazy(() => import("../scenario/ScenarioPane")),
  },
};

function Width({ tab }: { tab: BenchTab }) {
  const share = useBenchWidth(tab);
  const change = (width: number) =>
    usePreferences.setState(({ benchWidths }) => ({
      benchWidths: { ...benchWidths, [tab]: width },
    }));
  return (
    <Splitter
      label="Width of the workbench"
      edge="left"
      within=".app"
      share={share}
      range={[0.3, 0.75]}
      onChange={change}
    />
  );
}

function close(): void {
  closeBench();
  document.querySelector<HTMLElement>(".bench-button")?.focus();
}

export default memo(function Workbench() {
  const tab = useBench((bench) => bench.tab);
  // A pane that was shown stays, with its cursor and its undo history.
  const [visited, setVisited] = useState<BenchTab[]>([]);
  if (tab && !visited.includes(tab)) setVisited([...visited, tab]);
  return (
    <Tabs.Root
      asChild
      value={tab ?? ""}
      onValueChange={(value) => useBench.setState({ tab: value as BenchTab })}
    >
      <aside className="bench" aria-label="Workbench" hidden={!tab}>
        <div className="bench-head">
          <Tabs.List aria-label="What to edit">
            {BENCH_TABS.map((each) => {
              const { title, icon: Icon } = PANES[each];
              return (
                <Tabs.Trigger key={each} value={each}>
                  <Icon aria-hidden /> {title}
                </Tabs.Trigger>
              );
            })}
          </Tabs.List>
          <span className="muted">{tab && PANES[tab].about}</span>
          <IconButton
            icon={X}
            className="quiet small"
            label="Close the workbench"
            onClick={close}
          />
        </div>
        {visited.map((each) => {
          const { Pane } = PANES[each];
          return (
            <Tabs.Content
              key={each}
              value={each}
              className="bench-pane"
              forceMount
              hidden={each !== tab}
              tabIndex={-1}
            >
              <Suspense fallback={<p className="empty">Loading the editor…</p>}>
                <Pane />
              </Suspense>
            </Tabs.Content>
          );
        })}
        {tab && <Width tab={tab} />}
      </aside>
    </Tabs.Root>
  );
});
