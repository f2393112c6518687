// What a student does in a lesson: predicting, running lines, checking a task and handing it in.

import type { Compilation } from "../api/builds";
import { ApiError, messageOf } from "../api/client";
import { type Attempt, type Guess, type Lesson, lessonApi } from "../api/course";
import type { Call, Status } from "../api/types";
import { duePrediction } from "../course/run";
import { download } from "../files/text";
import { branchAt, discard } from "./branches";
import { putLesson, readLesson, runOf, useCourse } from "./course";
import { isHalted, refuseMove } from "./halts";
import { restart } from "./lessons";
import { adoptStatus, canAdvance, enqueue, moveTo, pause, report } from "./navigation";
import { getPage } from "./store";
import { getWork, saveDrafts, setWork, type TaskName } from "./work";

const apiOf = ({ lesson, task }: TaskName) => lessonApi(lesson).task(task);

export async function predict(name: string, index: number, guess: Guess): Promise<void> {
  const answered = await lessonApi(name).predict(index, guess);
  const lesson = useCourse.getState().lessons.get(name);
  const predictions = lesson?.predictions.map((each) => (each.index === index ? answered : each));
  if (lesson && predictions) putLesson(name, { ...lesson, predictions });
}

/** Runs the live machine until the lines before `end` have ended, or a prediction is due. */
export function runUpTo(lesson: Lesson, end: number): Promise<void> {
  pause();
  return enqueue(async (recording) => {
    if (isHalted(recording.status)) return refuseMove(recording.status, () => runUpTo(lesson, end));
    while (canAdvance(recording.status) && !isHalted(recording.status)) {
      const { steps } = recording.status;
      const run = runOf(recording, recording.status, lesson);
      if (duePrediction(run) || (run.next >= end && !run.isInCall)) break;
      adoptStatus(recording, await recording.api.advance("call"));
      const isStuck = recording.status.steps === steps;
      if (isStuck || recording !== getPage().recording) break;
    }
    await moveTo(recording, recording.status.steps);
  });
}

/** Tells one state of the work from another. */
export function signatureOf(attempt: Attempt, { calls, steps, names }: Status): string {
  return JSON.stringify("source" in attempt ? attempt : [attempt, calls, steps, names]);
}

export async function check(name: TaskName, attempt: Attempt): Promise<void> {
  if (getWork(name).isChecking) return;
  setWork(name, { isChecking: true, refusal: undefined });
  try {
    // A call that was typed just before must have arrived.
    await Promise.all([enqueue(async () => {}), saveDrafts()]);
    const { status } = getPage();
    const result = await apiOf(name).check(attempt);
    const compilation = { output: result.output ?? "", diagnostics: result.diagnostics };
    await readLesson(name.lesson);
    setWork(name, { result, compilation, checked: status ? signatureOf(attempt, status) : "" });
  } catch (error) {
    setWork(name, { refusal: messageOf(error) });
  } finally {
    setWork(name, { isChecking: false });
  }
}

/** Goes on from before a call, on a branch that replaces the machine. */
export async function takeBack({ started }: Call): Promise<void> {
  const former = getPage().status?.id;
  if (former && (await branchAt(started))) await discard(former);
}

export async function stepTest(name: TaskName, source: string, test: number): Promise<void> {
  async function start(): Promise<Status> {
    try {
      const status = await apiOf(name).start({ source, test });
      setWork(name, { compilation: undefined });
      return status;
    } catch (error) {
      const compilation = (error instanceof ApiError ? error.reply : {}) as Compilation;
      if (!compilation.diagnostics) throw error;
      setWork(name, { compilation });
      throw new ApiError("Your code does not compile. The editor shows where.", 400);
    }
  }
  await restart("Compiling your code", start);
}

export async function showSolution(name: TaskName): Promise<void> {
  await apiOf(name)
    .solution()
    .then((solution) => setWork(name, { solution }), report);
}

export async function downloadSubmission(lesson: string): Promise<void> {
  await lessonApi(lesson)
    .submission()
    .then(({ name, text }) => download(name ?? `${lesson}.submission`, text), report);
}
