import { Bug, Cpu, FlaskConical, FolderOpen, Share2, Waypoints } from "lucide-react";
import { memo } from "react";
import icon from "../../icon.svg";
import { closeBench, openBench, useBench } from "../../store/bench";
import { openGdb } from "../../store/debugging";
import { leaveLive } from "../../store/live";
import { openDialog, setPage, showView, type Tool, usePage, type View } from "../../store/store";
import { plural } from "../../text/format";
import { type Choice, classes, IconButton, Segmented } from "../../widgets/controls";
import { CourseButton } from "../course/Entrances";
import { AddressBox } from "./AddressBox";
import { ConfigTags } from "./ConfigTags";
import { ExamplesMenu } from "./ExamplesMenu";
import { Liveness } from "./Liveness";
import { LookButtons } from "./LookButtons";

const TABS: Choice<View | Tool>[] = [
  { value: "basics", text: "Basics", about: "Pages, the page table and frames", keys: "V" },
  { value: "kernel", text: "Kernel", about: "Every structure inside the kernel", keys: "V" },
  { value: "compare", text: "Compare", about: "Two designs or two branches, side by side" },
  { value: "live", text: "Live", about: "Let all cores run a workload freely, and watch" },
  { value: "benchmarks", text: "Bench", about: "Time the designs, and Linux beside them" },
];

function showTab(tab: View | Tool): void {
  // A tool needs the whole page, and a script's machine has only the Kernel view.
  if ((tab !== "basics" && tab !== "kernel") || useBench.getState().isFollowing) closeBench();
  if (tab === "live") setPage({ tool: tab });
  else
    leaveLive(() =>
      tab === "basics" || tab === "kernel" ? showView(tab) : setPage({ tool: tab }),
    );
}

function BenchButton() {
  const isOpen = useBench(({ tab }) => tab === "script");
  const isRunning = useBench((bench) => bench.isScriptRunning);
  return (
    <IconButton
      icon={FlaskConical}
      className={classes("quiet bench-button", isRunning && "busy")}
      text="Script"
      label={
        isRunning
          ? "Script: one is running"
          : "Script experiments in Python, add your own C to the kernel, or write a lesson"
      }
      keys="P"
      pressed={isOpen}
      onClick={isOpen ? closeBench : () => openBench("script")}
    />
  );
}

function MachineButton({ isFollowing }: { isFollowing: boolean }) {
  const config = usePage(({ status }) => (isFollowing ? undefined : status?.config));
  const text = config ? `${plural(config.cores, "core")} · ${config.memory}` : "New machine";
  const open = () => openDialog({ name: "new" });
  return (
    <>
      <IconButton icon={Cpu} className="quiet" text={text} label="New machine" onClick={open} />
      {config && <ConfigTags config={config} />}
    </>
  );
}

export const Header = memo(function Header() {
  const isFollowing = useBench((bench) => bench.isFollowing);
  const tab = usePage((page) => (isFollowing ? "kernel" : (page.tool ?? page.view)));
  const hasAddress = !isFollowing && (tab === "basics" || tab === "kernel");
  return (
    <header className="header">
      <h1>
        <img src={icon} alt="" />
        <span>pagewalk</span>
      </h1>
      <Segmented label="View" choices={TABS} value={tab} onChange={showTab} />
      <CourseButton />
      <ExamplesMenu />
      <IconButton
        icon={FolderOpen}
        className="quiet optional-text"
        text="Open"
        label="Open a scenario, a journal or an strace log"
        keys="O"
        onClick={() => openDialog({ name: "open" })}
      />
      <IconButton
        icon={Waypoints}
        className="quiet optional-text"
        text="Explore"
        label="Explore the interleavings for one that fails"
        keys="E"
        onClick={() => openDialog({ name: "explore" })}
      />
      <IconButton
        icon={Bug}
        className="quiet gdb-button"
        text="gdb"
        label="Open gdb on this machine"
        keys="D"
        onClick={openGdb}
      />
      <BenchButton />
      <MachineButton isFollowing={isFollowing} />
      {hasAddress ? <AddressBox /> : <span className="to-right" />}
      {tab !== "compare" && tab !== "benchmarks" && <Liveness />}
      <IconButton
        icon={Share2}
        className="quiet"
        label="Share: a link, an offline page or a figure"
        keys="X"
        onClick={() => openDialog({ name: "share" })}
      />
      <LookButtons />
    </header>
  );
});
