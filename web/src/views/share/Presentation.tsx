// The page for a lecture hall: the picture, its caption and the controls to step, as large as fit.

import { ChevronLeft, ChevronRight, Maximize, X } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useState } from "react";
import type { Status } from "../../api/types";
import { systemsOf } from "../../kernel/systems/systems";
import {
  chooseLayer,
  followSteps,
  isAboutSystem,
  layersFollowing,
  remFor,
  stopPresenting,
  toggleFullScreen,
} from "../../share/presentation";
import { useArrangement } from "../../store/arrangement";
import { canAdvance, stepBack, stepForward } from "../../store/navigation";
import { useLook } from "../../store/preferences";
import type { Scene } from "../../store/scene";
import { ANIMATION_MS, getPage, LAYERS, select, showView, usePage } from "../../store/store";
import { storyOf } from "../../text/story";
import { CoreBadge, IconButton, Segmented } from "../../widgets/controls";
import { Guard } from "../../widgets/Guard";
import { Prose, Tip } from "../../widgets/Tip";
import { BasicsView } from "../basics/BasicsView";
import { KernelView } from "../kernel/KernelView";
import { Announcer } from "../step/Announcer";
import { PositionField } from "../timeline/Transport";
import { LAYER_TITLES, VIEW_CHOICES } from "./names";

const forward = () => stepForward();
const back = () => stepBack();
const leave = () => (getPage().selection ? select(null) : stopPresenting());

/** What clickers send. Their buttons for a black screen send B or a full stop. */
const CLICKER: Record<string, () => unknown> = {
  PageDown: forward,
  ArrowDown: forward,
  " ": forward,
  Enter: forward,
  PageUp: back,
  ArrowUp: back,
  Backspace: back,
  F5: toggleFullScreen,
  Escape: leave,
};
const BLANKING = ["b", "B", "."];
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];

/** Says whether the screen is black. */
function useClicker(): [boolean, () => void] {
  const [isBlank, setBlank] = useState(false);
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const { key, target } = event;
      const isOn = (selector: string) => target instanceof Element && target.closest(selector);
      if (event.ctrlKey || event.metaKey || event.altKey || MODIFIERS.includes(key)) return;
      if (isOn("input, textarea, select") || getPage().dialog) return;
      if ((key === " " || key === "Enter") && isOn("button, [role=button]") && !isBlank) return;
      const action = isBlank || BLANKING.includes(key) ? () => setBlank(!isBlank) : CLICKER[key];
      if (!action) return;
      event.preventDefault();
      if (!event.repeat || getPage().pending === 0) action();
    }
    window.addEventListener("keydown", onKeyDown, { capture: true });
    return () => window.removeEventListener("keydown", onKeyDown, { capture: true });
  }, [isBlank]);
  return [isBlank, () => setBlank(false)];
}

/** Everything is measured in rem, so the root's font size scales the whole page. */
function useLargestType(hasSystems: boolean): void {
  const view = usePage((page) => page.view);
  const layers = usePage((page) => page.layers);
  const follows = useArrangement(({ present }) => present === "follow");
  useLayoutEffect(() => {
    const root = document.documentElement;
    function setRem(size: string): void {
      root.style.fontSize = size;
      useLook.setState({ scale: Number.parseFloat(getComputedStyle(root).fontSize) / 16 });
    }
    const fit = () => setRem(`${remFor(view, follows ? null : layers, hasSystems)}px`);
    fit();
    window.addEventListener("resize", fit);
    return () => {
      window.removeEventListener("resize", fit);
      setRem("");
    };
  }, [view, layers, follows, hasSystems]);
}

function Caption({ scene }: { scene: Scene }) {
  const { title, caption } = storyOf(scene, false);
  const { lead } = scene.moment;
  return (
    <section className="slide-caption">
      <h2>
        {lead && <CoreBadge core={lead.core} />}
        <span data-testid="title">{title}</span>
      </h2>
      <p>
        <Prose text={caption} />
      </p>
    </section>
  );
}

function LayerChoice() {
  const layers = usePage((page) => page.layers);
  const follows = useArrangement(({ present }) => present === "follow");
  return (
    <fieldset className="segmented" aria-label="Layers">
      <Tip text="Show the two layers that each step works on">
        <button type="button" aria-pressed={follows} onClick={followSteps}>
          Follow
        </button>
      </Tip>
      {LAYERS.map((layer, index) => (
        <Tip key={layer} text={LAYER_TITLES[layer]}>
          <button
            type="button"
            aria-label={`${index + 1}: ${LAYER_TITLES[layer]}`}
            aria-pressed={!follows && layers.includes(layer)}
            onClick={() => chooseLayer(layer)}
          >
            {index + 1}
          </button>
        </Tip>
      ))}
    </fieldset>
  );
}

function Controls({ scene, status }: { scene: Scene; status: Status }) {
  const view = usePage((page) => page.view);
  const { position, moment } = scene;
  return (
    <footer className="slide-controls">
      <div className="button-row">
        <IconButton
          icon={ChevronLeft}
          label="Back one step"
          keys="←"
          disabled={position <= status.first_step}
          onClick={back}
        />
        <IconButton
          icon={ChevronRight}
          className="primary"
          label="Forward one step"
          keys="→"
          disabled={position >= status.steps && !canAdvance(status)}
          onClick={forward}
        />
      </div>
      <code className="slide-call" title={moment.call?.text}>
        {moment.call?.text ?? status.program?.title}
      </code>
      <PositionField position={position} steps={status.steps} />
      {view === "kernel" && <LayerChoice />}
      <Segmented label="View" choices={VIEW_CHOICES} value={view} onChange={showView} />
      <div className="button-row">
        {document.fullscreenEnabled && (
          <IconButton
            icon={Maximize}
            className="quiet"
            label="Full screen"
            keys="F5"
            onClick={toggleFullScreen}
          />
        )}
        <IconButton
          icon={X}
          className="quiet"
          label="End the presentation"
          keys="Esc"
          onClick={stopPresenting}
        />
      </div>
    </footer>
  );
}

interface PresentationProps {
  scene: Scene;
  status: Status;
  /** Banners. */
  children: ReactNode;
  /** An `aside`, for which the picture makes room. */
  beside?: ReactNode;
}

export function Presentation({ scene, status, children, beside }: PresentationProps) {
  const view = usePage((page) => page.view);
  const unfolded = usePage((page) => page.layers);
  const hurried = usePage((page) => page.hurried);
  const follows = useArrangement(({ present }) => present === "follow");
  const [isBlank, show] = useClicker();
  useLargestType(systemsOf(scene.kernel).length > 0);
  // A scenario or a link may have folded the layers that a step leads to.
  useLayoutEffect(() => {
    if (follows && unfolded.length < LAYERS.length) followSteps();
  }, [follows, unfolded]);
  const motion = { "--motion": `${hurried ? 0 : ANIMATION_MS}ms` } as React.CSSProperties;
  return (
    <div className="presentation">
      <main className="stage" style={motion}>
        <h1 className="unseen">{status.program?.title ?? "pagewalk"}</h1>
        {children}
        <Guard resetOn={scene}>
          {view === "basics" ? (
            <BasicsView scene={scene} status={status} />
          ) : (
            <>
              <Caption scene={scene} />
              <KernelView
                scene={scene}
                only={follows ? layersFollowing(scene) : unfolded}
                withSystems={!follows || isAboutSystem(scene)}
              />
            </>
          )}
        </Guard>
        <Announcer scene={scene} plain={view === "basics"} />
      </main>
      {beside}
      <Controls scene={scene} status={status} />
      {isBlank && (
        <button
          type="button"
          className="blank"
          aria-label="Show the picture again"
          onClick={show}
        />
      )}
    </div>
  );
}
