import { Tooltip } from "radix-ui";
import { lazy, memo, Suspense, useState } from "react";
import { useArrangement } from "../store/arrangement";
import { type BenchTab, useBench } from "../store/bench";
import { useLab, useLesson } from "../store/course";
import { useGdb } from "../store/gdb";
import { useBenchWidth, usePreferences } from "../store/preferences";
import { ANIMATION_MS, usePage } from "../store/store";
import { classes } from "../widgets/controls";
import { Guard } from "../widgets/Guard";
import { BasicsView } from "./basics/BasicsView";
import { StepLine } from "./bench/StepLine";
import { Family } from "./branches/Family";
import { CompareView } from "./compare/CompareView";
import { CoresPanel } from "./cores/CoresPanel";
import { CourseOffer } from "./course/Entrances";
import { SelectionBar } from "./gdb/SelectionBar";
import { KernelView } from "./kernel/KernelView";
import { LiveView } from "./live/LiveView";
import { Console } from "./program/Console";
import { ProgramPane } from "./program/ProgramPane";
import { Presentation } from "./share/Presentation";
import { Banners } from "./shell/Banners";
import { Dialogs } from "./shell/Dialogs";
import { DropZone } from "./shell/DropZone";
import { Header } from "./shell/Header";
import { useKeys } from "./shell/keys";
import { Announcer } from "./step/Announcer";
import { StepPane, StepSummary } from "./step/StepPane";
import { Timeline } from "./timeline/Timeline";
import { Transport } from "./timeline/Transport";

const GdbPane = lazy(() => import("./gdb/GdbPane"));
const CoursePage = lazy(() => import("./course/CoursePage"));
const BenchmarksPage = lazy(() => import("./benchmarks/BenchmarksPage"));
const LessonPane = lazy(() => import("./course/LessonPane"));
const LabEditor = lazy(() => import("./course/LabEditor"));
const Workbench = lazy(() => import("./bench/Workbench"));
const FollowedPicture = lazy(() => import("./script/FollowedPicture"));

const Machine = memo(function Machine(props: { debugging: boolean; bench: BenchTab | null }) {
  const { debugging, bench } = props;
  const scene = usePage((page) => page.scene);
  const status = usePage((page) => page.status);
  const view = usePage((page) => page.view);
  const tool = usePage((page) => page.tool);
  const hurried = usePage((page) => page.hurried);
  const lesson = useLesson();
  const lab = useLab();
  if (!scene || !status) {
    return (
      <main className="stage waiting">
        <Banners />
      </main>
    );
  }
  if (tool && tool !== "lab") {
    return (
      <main className="stage whole">
        <Banners />
        <Guard resetOn={status}>
          {tool === "live" && <LiveView status={status} />}
          {tool === "compare" && <CompareView status={status} />}
          <Suspense>{tool === "course" && <CoursePage />}</Suspense>
          <Suspense>{tool === "benchmarks" && <BenchmarksPage />}</Suspense>
        </Guard>
      </main>
    );
  }
  const lessonPane = lesson !== null && (
    <Guard resetOn={scene}>
      <Suspense fallback={<div className="program" />}>
        {lesson ? (
          <LessonPane lesson={lesson} scene={scene} status={status} />
        ) : (
          <div className="program" />
        )}
      </Suspense>
    </Guard>
  );
  if (tool && lab) {
    return (
      <>
        <aside className="left" aria-label="Lab">
          {lessonPane}
        </aside>
        <main className="stage beside-lesson">
          <Banners />
          <Guard resetOn={status}>
            <Suspense fallback={<p className="empty">Loading the editor…</p>}>
              <LabEditor key={`${lab.name.lesson} ${lab.name.task}`} {...lab} />
            </Suspense>
          </Guard>
        </main>
      </>
    );
  }
  const motion = { "--motion": `${hurried ? 0 : ANIMATION_MS}ms` } as React.CSSProperties;
  return (
    <>
      <aside className="left" aria-label="Program and console">
        {lessonPane || <ProgramPane scene={scene} status={status} />}
        {!lessonPane && !debugging && !bench && <CourseOffer />}
        {!lessonPane && (bench ? bench === "app" : debugging) && (
          <Guard resetOn={scene}>
            <StepSummary scene={scene} plain={view === "basics"} />
          </Guard>
        )}
        <CoresPanel scene={scene} status={status} plain={view === "basics"} />
        <Console />
      </aside>
      <main className="stage" style={motion}>
        <Banners />
        <Guard resetOn={scene}>
          {view === "basics" ? (
            <BasicsView scene={scene} status={status} />
          ) : (
            <KernelView scene={scene} />
          )}
        </Guard>
        {view === "kernel" && <SelectionBar scene={scene} />}
        <Announcer scene={scene} plain={view === "basics"} />
      </main>
      <aside className="right" aria-label={debugging ? "Debugger" : "This step"}>
        <Guard resetOn={scene}>
          {debugging ? (
            <Suspense fallback={<p className="empty">Starting gdb…</p>}>
              <GdbPane />
            </Suspense>
          ) : (
            !bench && <StepPane scene={scene} status={status} plain={view === "basics"} />
          )}
        </Guard>
      </aside>
      <footer className="bottom">
        {((bench && bench !== "app") || lessonPane) && view === "kernel" && (
          <Guard resetOn={scene}>
            <StepLine scene={scene} />
          </Guard>
        )}
        <Transport position={scene.position} status={status} />
        <div className="time">
          <Timeline scene={scene} status={status} />
          <Family current={status} />
        </div>
      </footer>
    </>
  );
});

/** A thin line that appears only if a move takes long. */
function Pending() {
  const busy = usePage((page) => page.pending > 0 || page.opening !== null);
  return <div className="pending" data-busy={busy} />;
}

function Presenting() {
  const scene = usePage((page) => page.scene);
  const status = usePage((page) => page.status);
  if (!scene || !status) return null;
  return (
    <Presentation scene={scene} status={status}>
      <Banners />
    </Presentation>
  );
}

export function App() {
  useKeys();
  const debugging = useGdb((gdb) => gdb.phase !== "closed");
  const share = usePreferences(({ gdbShares }) => gdbShares.width);
  const bench = useBench(({ tab }) => tab);
  const isFollowing = useBench((state) => state.isFollowing);
  const benchShare = useBenchWidth(bench ?? "script");
  const isLearning = useLesson() !== null;
  const [hasBench, setHasBench] = useState(false);
  if (bench && !hasBench) setHasBench(true);
  const wantsToPresent = useArrangement(({ present }) => present !== null);
  const isPresenting = usePage(({ scene, tool }) => wantsToPresent && scene !== null && !tool);
  const style = {
    "--gdb-width": `${100 * share}%`,
    "--bench-width": `${100 * benchShare}%`,
  } as React.CSSProperties;
  const layout = classes(
    "app",
    isLearning && "learning",
    (debugging || (bench && bench !== "script")) && "debugging",
    bench && "with-bench",
    bench === "script" && "scripting",
    isFollowing && "following",
  );
  return (
    <Tooltip.Provider delayDuration={300}>
      <div className={isPresenting ? "presenting" : layout} style={style}>
        {!isPresenting && <Header />}
        {isPresenting ? <Presenting /> : <Machine debugging={debugging} bench={bench} />}
        {hasBench && (
          <Guard resetOn={bench}>
            <Suspense>
              <Workbench />
            </Suspense>
          </Guard>
        )}
        {isFollowing && (
          <Suspense>
            <FollowedPicture />
          </Suspense>
        )}
        <Pending />
      </div>
      <Dialogs />
      <DropZone />
    </Tooltip.Provider>
  );
}
