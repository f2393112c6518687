// The headline and the explanation of a moment.

import { specOf } from "../api/application";
import type { Halt, Status } from "../api/types";
import type { Scene } from "../store/scene";
import { hasEnded } from "../trace/moment";
import { capitalise, formatAddress } from "./format";
import { placeOfHalt } from "./halts";
import { withoutMarkdown } from "./markdown";
import { captionOf, formatResult, titleOf, whyFailed } from "./values";
import { awaitedBy } from "./waits";

export interface Story {
  title: string;
  caption: string;
}

function opening({ recording, kernel }: Scene, plain: boolean): Story {
  const { first_step, steps, program, process } = recording.status;
  if (first_step > 0) {
    return {
      title: "The oldest step that is kept",
      caption: "Earlier steps were dropped to make room.",
    };
  }
  const next =
    steps > 0 || program || process
      ? "Step forward to start the program."
      : "Make a call in the console.";
  return plain
    ? {
        title: "Nothing is mapped yet",
        caption: `A real kernel has just booted. The program has no page to use and no frame. ${next}`,
      }
    : {
        title: "Freshly booted",
        caption: `${kernel.geometry.isBaseline ? "The one VMA tree is empty" : "No core owns a superblock yet"}, and only the kernel’s own frames are in use. ${next}`,
      };
}

function staleCaption({ staleAccess }: Scene, plain: boolean): string | null {
  if (staleAccess === null) return null;
  const [core, address] = [staleAccess.core, formatAddress(staleAccess.address)];
  return plain
    ? `The page table no longer allows this access to ${address}, yet it worked. Core ${core} used its own copy of the old entry.`
    : `The page table does not allow this access to ${address}, yet it succeeded. Core ${core} used a stale translation from its TLB, which no shootdown had flushed.`;
}

const HALT_TITLES: Record<Halt["reason"], string> = {
  attach: "Halted by gdb",
  interrupt: "Interrupted by gdb",
  breakpoint: "Halted by gdb",
  past: "Halted in the past",
  failure: "Halted at the failure",
  ended: "Halted by gdb",
};

function haltStory(halt: Halt, { parent }: Status): Story {
  const place = placeOfHalt(halt);
  const message = parent
    ? halt.message?.replace(`machine ${parent.id}`, "the original")
    : halt.message;
  const sentences = [place && `${capitalise(place)}.`, message];
  return {
    title: HALT_TITLES[halt.reason],
    caption:
      sentences.filter(Boolean).join(" ") ||
      "The picture shows the kernel at this very instruction.",
  };
}

function sayOf({ line, recording }: Scene): string | null | undefined {
  return line?.say && recording.status.program?.is_markdown ? withoutMarkdown(line.say) : line?.say;
}

export function storyOf(scene: Scene, plain: boolean): Story {
  const { kernel, position } = scene;
  const { lead, call } = scene.moment;
  if (scene.halt) return haltStory(scene.halt, scene.recording.status);
  if (!lead) return opening(scene, plain);
  const stale = staleCaption(scene, plain);
  // A call's own description may use the kernel's words. A scenario's prose suits its reader.
  const about = (plain ? sayOf(scene) : specOf(call)?.about) ?? "";
  if (
    call &&
    hasEnded(call, position) &&
    scene.moment.span.some((step) => step.index + 1 === call.end)
  ) {
    const result = formatResult(kernel, call);
    if (call.error)
      return {
        title: `${call.function} fails: ${result}`,
        caption: whyFailed(call),
      };
    if (stale)
      return {
        title: `${call.function} returns ${result}, against the page table`,
        caption: stale,
      };
    const caption = lead.probe === "call_begin" ? about : captionOf(kernel, lead, plain);
    return { title: `${call.function} returns ${result}`, caption };
  }
  if (stale) return { title: "The access contradicts the page table", caption: stale };
  if (call?.reason && lead.probe === "call_refuse") {
    return { title: titleOf(lead, plain), caption: `${call.reason} Nothing has changed.` };
  }
  if (call && lead.probe === "call_begin") {
    return { title: `${call.function} begins`, caption: about || captionOf(kernel, lead, plain) };
  }
  const story = { title: titleOf(lead, plain), caption: captionOf(kernel, lead, plain) };
  const last = scene.moment.span.at(-1);
  const awaited = !plain && last?.probe === "wait_begin" && awaitedBy(kernel, last.core);
  if (!awaited) return story;
  const waits = `Core ${last.core} waits for ${awaited}.`;
  return {
    ...story,
    caption:
      last === lead
        ? `${waits} It still answers shootdowns meanwhile.`
        : `${story.caption} ${waits}`,
  };
}
