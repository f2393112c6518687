import { useEffect } from "react";
import { flushSync } from "react-dom";
import { togglePresenting } from "../../share/presentation";
import { useArrangement } from "../../store/arrangement";
import { closeBench, openBench, useBench } from "../../store/bench";
import { continueFromHere, saveJournal, switchToNext } from "../../store/branches";
import { chooseNeighbour, moveChosenCore, moveCore } from "../../store/cores";
import { openGdb, openGdbHere } from "../../store/debugging";
import { showCourse } from "../../store/lessons";
import { pauseInto } from "../../store/live";
import * as navigation from "../../store/navigation";
import { getPage, openDialog, redraw, select, setPage } from "../../store/store";
import type { Detail } from "../../wire/steps";

export interface Binding {
  /** As the help shows it. */
  keys: string;
  does: string;
  /** By `KeyboardEvent.key`, with "Shift+" before a named key, or else by its `code`. */
  actions: Record<string, () => unknown>;
}

const focusOn = (selector: string) => () => document.querySelector<HTMLElement>(selector)?.focus();
const setDetail = (detail: Detail) => () => redraw({ detail });

/** The console has no room beside a script. */
function typeInConsole(): void {
  if (useBench.getState().tab === "script") flushSync(closeBench);
  focusOn(".console .cm-content")();
}

function stepping(back: string, forward: string, detail?: Detail) {
  // The caption must be as fine as the move, so a key for a finer detail also chooses it.
  const move = (step: typeof navigation.stepBack) => () => {
    if (detail && detail !== "call") setPage({ detail });
    return step(detail);
  };
  return { [back]: move(navigation.stepBack), [forward]: move(navigation.stepForward) };
}

const BINDINGS: Binding[] = [
  {
    keys: "← →",
    does: "Back or forward, at the chosen detail",
    actions: stepping("ArrowLeft", "ArrowRight"),
  },
  {
    keys: "Shift ← →",
    does: "By a whole call",
    actions: stepping("Shift+ArrowLeft", "Shift+ArrowRight", "call"),
  },
  { keys: "[ ]", does: "By a phase", actions: stepping("[", "]", "phase") },
  { keys: ", .", does: "By a step", actions: stepping(",", ".", "step") },
  { keys: "< >", does: "By an atomic operation", actions: stepping("<", ">", "atomic") },
  {
    keys: "1 2 3 4",
    does: "Choose the detail: call, phase, step, atomic",
    actions: {
      1: setDetail("call"),
      2: () => redraw({ detail: getPage().view === "basics" ? "basics" : "phase" }),
      3: setDetail("step"),
      4: setDetail("atomic"),
    },
  },
  { keys: "Space", does: "Play or pause", actions: { " ": navigation.togglePlay } },
  {
    keys: "Home End",
    does: "To the boot, or to the live machine",
    actions: { Home: () => navigation.seek(0), End: navigation.goLive },
  },
  {
    keys: "R",
    does: "Start calls on several cores",
    actions: { r: () => openDialog({ name: "race" }) },
  },
  {
    keys: "Shift 0…9",
    does: "Move that core; in the past, branch with it",
    actions: Object.fromEntries(
      [...Array(10).keys()].map((core) => [`Digit${core}`, () => moveCore(core)]),
    ),
  },
  {
    keys: "J K M",
    does: "Choose the next or the previous core, and move it",
    actions: { j: () => chooseNeighbour(1), k: () => chooseNeighbour(-1), m: moveChosenCore },
  },
  { keys: "C", does: "Continue from here, on a new branch", actions: { c: continueFromHere } },
  { keys: "B", does: "Switch to the next branch", actions: { b: switchToNext } },
  { keys: "S", does: "Save the journal", actions: { s: saveJournal } },
  {
    keys: "E",
    does: "Explore the interleavings",
    actions: { e: () => openDialog({ name: "explore" }) },
  },
  { keys: "D", does: "Open gdb, or type in it; Esc leaves it", actions: { d: () => openGdb() } },
  { keys: "H", does: "Open gdb here, at this step", actions: { h: openGdbHere } },
  {
    keys: "P U",
    does: "Edit a Python script, or your own application; Ctrl Enter runs it",
    actions: { p: () => openBench("script"), u: () => openBench("app") },
  },
  {
    keys: "W",
    does: "Write a scenario or a lesson",
    actions: { w: () => openBench("scenario") },
  },
  { keys: "G", does: "Go to a step by its number", actions: { g: focusOn("#position") } },
  { keys: "A", does: "Go to an address", actions: { a: focusOn("#address") } },
  {
    keys: "L",
    does: "Back to the last change of what is selected",
    actions: { l: navigation.seekLastChange },
  },
  {
    keys: "Esc",
    does: "Drop the selection and follow the step",
    actions: { Escape: () => select(null) },
  },
  {
    keys: "V",
    does: "Switch between Basics and Kernel",
    actions: { v: () => pauseInto(getPage().view === "basics" ? "kernel" : "basics") },
  },
  {
    keys: "/",
    does: "Type in the console; Esc leaves it",
    actions: { "/": typeInConsole },
  },
  { keys: "T", does: "Open the course", actions: { t: showCourse } },
  {
    keys: "O",
    does: "Open a scenario, a journal or an strace log",
    actions: { o: () => openDialog({ name: "open" }) },
  },
  {
    keys: "X",
    does: "Share a link, an offline page or a figure",
    actions: { x: () => openDialog({ name: "share" }) },
  },
  {
    keys: "F",
    does: "Present. A clicker then steps, and B blanks the screen",
    actions: { f: togglePresenting },
  },
  { keys: "?", does: "Keys and glossary", actions: { "?": () => openDialog({ name: "help" }) } },
];

const ACTIONS = new Map(BINDINGS.flatMap(({ actions }) => Object.entries(actions)));
/** Compare and Live show no timeline, so the keys that move in it rest there. */
const KEYS_OF_TOOLS = ["v", "o", "s", "e", "d", "p", "u", "w", "t", "x", "?"];
/** While the picture follows a script, no key may move the machine behind it. */
const KEYS_OF_SCRIPTS = ["Escape", "/", "p", "u", "w", "?"];
/** An exported page and a presentation have only the picture, and time to move in. */
const KEYS_OF_PICTURES = /^((Shift\+)?Arrow\w+|Home|End|Escape|[[\],.<>1-4 galvfx?])$/;
const OWN_KEYS =
  "input:not([type=range]), select, textarea, [contenteditable], [role=dialog], [role=menu], [data-own-keys]";

function isAtHand(key: string): boolean {
  if (useArrangement.getState().present && !getPage().tool)
    return key !== "x" && KEYS_OF_PICTURES.test(key);
  return getPage().status?.activity !== "recorded" || KEYS_OF_PICTURES.test(key);
}

export function bindingsAtHand(): Binding[] {
  return BINDINGS.filter(({ actions }) => Object.keys(actions).every(isAtHand));
}

function onKeyDown(event: KeyboardEvent): void {
  const target = event.target instanceof Element ? event.target : document.body;
  // Some keyboards need AltGr or Option for a bracket, so Alt counts only with named keys.
  const isCharacter = event.key.length === 1;
  const modified =
    event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && !isCharacter);
  if (event.defaultPrevented || modified || target.closest(OWN_KEYS) || getPage().dialog) return;
  if (event.key === " " && target.closest("button, summary")) return;
  const name = isCharacter
    ? event.key.toLowerCase()
    : `${event.shiftKey ? "Shift+" : ""}${event.key}`;
  // What Shift makes of a digit depends on the keyboard, so those keys go by their place.
  const action = ACTIONS.get(name) ?? (event.shiftKey ? ACTIONS.get(event.code) : undefined);
  if (!action || (getPage().tool && !KEYS_OF_TOOLS.includes(name))) return;
  if (!isAtHand(name)) return;
  if (useBench.getState().isFollowing && !KEYS_OF_SCRIPTS.includes(name)) return;
  event.preventDefault();
  // A held key must not pile up moves that go on after it is let go.
  if (!event.repeat || getPage().pending === 0) action();
}

export function useKeys(): void {
  useEffect(() => {
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}
