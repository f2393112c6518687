// The page's own views around a recording, without all that needs a machine.

import { Image } from "lucide-react";
import { Tooltip } from "radix-ui";
import type { Status } from "../api/types";
import icon from "../icon.svg";
import { useArrangement } from "../store/arrangement";
import type { Scene } from "../store/scene";
import { ANIMATION_MS, openDialog, showView, usePage } from "../store/store";
import { plural } from "../text/format";
import { BasicsView } from "../views/basics/BasicsView";
import { StepLine } from "../views/bench/StepLine";
import { KernelView } from "../views/kernel/KernelView";
import { ProgramPane } from "../views/program/ProgramPane";
import { FigurePanel } from "../views/share/FigurePanel";
import { VIEW_CHOICES } from "../views/share/names";
import { Presentation } from "../views/share/Presentation";
import { AddressBox } from "../views/shell/AddressBox";
import { ConfigTags } from "../views/shell/ConfigTags";
import { HelpDialog } from "../views/shell/HelpDialog";
import { useKeys } from "../views/shell/keys";
import { LookButtons } from "../views/shell/LookButtons";
import { Announcer } from "../views/step/Announcer";
import { StepPane } from "../views/step/StepPane";
import { Timeline } from "../views/timeline/Timeline";
import { Transport } from "../views/timeline/Transport";
import { classes, IconButton, Segmented } from "../widgets/controls";
import { Guard } from "../widgets/Guard";
import { Modal } from "../widgets/Modal";
import { Tip } from "../widgets/Tip";
import { LessonPane } from "./LessonPane";
import type { Playback } from "./playback";
import { QuestionSlide } from "./QuestionSlide";
import { Remarks } from "./Remarks";

const ABOUT = "A real kernel took these steps under QEMU. This page only plays them back.";

function Header({ config }: Status) {
  const view = usePage((page) => page.view);
  return (
    <header className="header">
      <h1>
        <img src={icon} alt="" />
        <span>pagewalk</span>
      </h1>
      <Segmented label="View" choices={VIEW_CHOICES} value={view} onChange={showView} />
      <Tip text={ABOUT}>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the explanation must open by keyboard */}
        <span className="recorded" tabIndex={0}>
          Recording · {plural(config.cores, "core")} · {config.memory}
        </span>
      </Tip>
      <ConfigTags config={config} />
      <AddressBox />
      <IconButton
        icon={Image}
        className="quiet"
        label="Save a figure"
        keys="X"
        onClick={() => openDialog({ name: "share" })}
      />
      <LookButtons />
    </header>
  );
}

function Panes({ playback, scene, status }: { playback: Playback; scene: Scene; status: Status }) {
  const { lesson } = playback;
  const plain = usePage((page) => page.view === "basics");
  const hurried = usePage((page) => page.hurried);
  const motion = { "--motion": `${hurried ? 0 : ANIMATION_MS}ms` } as React.CSSProperties;
  return (
    <div className={classes("app", lesson && "learning")}>
      <Header {...status} />
      <aside className="left" aria-label="Program">
        <Guard resetOn={scene}>
          {lesson ? (
            <LessonPane playback={playback} lesson={lesson} scene={scene} status={status} />
          ) : (
            <ProgramPane scene={scene} status={status} />
          )}
        </Guard>
      </aside>
      <main className="stage" style={motion}>
        <Remarks scene={scene} status={status} />
        <Guard resetOn={scene}>
          {plain ? <BasicsView scene={scene} status={status} /> : <KernelView scene={scene} />}
        </Guard>
        <Announcer scene={scene} plain={plain} />
      </main>
      <aside className="right" aria-label="This step">
        <Guard resetOn={scene}>
          <StepPane scene={scene} status={status} plain={plain} />
        </Guard>
      </aside>
      <footer className="bottom">
        {lesson && !plain && <StepLine scene={scene} />}
        <Transport position={scene.position} status={status} />
        <div className="time">
          <Timeline scene={scene} status={status} />
        </div>
      </footer>
    </div>
  );
}

export function Viewer({ playback }: { playback: Playback }) {
  useKeys();
  const scene = usePage((page) => page.scene);
  const status = usePage((page) => page.status);
  const dialog = usePage((page) => page.dialog?.name);
  const isBusy = usePage((page) => page.pending > 0);
  const isPresenting = useArrangement(({ present }) => present !== null);
  if (!scene || !status) return null;
  const { lesson } = playback;
  const questions = lesson && (
    <QuestionSlide playback={playback} lesson={lesson} position={scene.position} />
  );
  return (
    <Tooltip.Provider delayDuration={300}>
      {isPresenting ? (
        <Presentation scene={scene} status={status} beside={questions}>
          <Remarks scene={scene} status={status} />
        </Presentation>
      ) : (
        <Panes playback={playback} scene={scene} status={status} />
      )}
      <div className="pending" data-busy={isBusy} />
      {dialog === "help" && <HelpDialog />}
      {dialog === "share" && (
        <Modal title="Save a figure" description="A layer as it is drawn now, for slides." wide>
          <FigurePanel takesFocus />
        </Modal>
      )}
    </Tooltip.Provider>
  );
}
