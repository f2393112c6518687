// An exported lesson: its predictions, the reader's guesses, and how far those let the reader go.

import { create } from "zustand";
import type { Guess, Prediction, Resolution } from "../api/course";
import type { Run } from "../course/run";

export interface Question extends Omit<Prediction, "result"> {
  /** The first of its calls, and the positions before and after them. */
  call: number;
  step: number;
  end_step: number;
  /** Null if the answers are hidden. `value` is a number, or the index of the true choice. */
  answer: { value: string; text: string; explain: string; explain_choices: string[] } | null;
}

export interface ExportedLesson {
  predictions: Question[];
  takeaway: string | null;
  tasks: { title: string; prompt: string; asks: string[] }[];
  /** Of the expressions in the prose's links. */
  values: Record<string, string>;
}

/** By a question's index. Null if it was skipped. */
export type Guesses = ReadonlyMap<number, Resolution | null>;

export const useGuesses = create<{ guesses: Guesses }>(() => ({ guesses: new Map() }));

const NUMBER =
  /^(-?)(0x[\da-f]+|\d+)(?:([kmgt])(?:i?b)?)?(?:(?:byte|page|frame|fault|time|call)s?)?\.?$/;

/** A number as people write one in an answer, such as `1,024`, `12 pages` or `16 KiB`. */
export function numberIn(text: string): bigint {
  const plain = text.toLowerCase().replace(/[\s_]|,(?=\d{3}(?!\d))/g, "");
  const [, minus, digits, suffix] = plain.match(NUMBER) ?? [];
  if (!digits) throw new Error("Give one number, such as 12, 0x1000 or 16K.");
  const size = BigInt(digits) << BigInt(suffix ? 10 * ("kmgt".indexOf(suffix) + 1) : 0);
  return BigInt.asUintN(64, minus ? -size : size);
}

function resolve({ choices, answer }: Question, guess: Guess): Resolution {
  const choice = "choice" in guess ? guess.choice : null;
  const value = "choice" in guess ? BigInt(guess.choice) : numberIn(guess.value);
  return {
    given: "choice" in guess ? (choices?.[guess.choice] ?? "") : guess.value.trim(),
    given_choice: choice,
    actual: answer?.text ?? "",
    actual_choice: answer && choices && Number(answer.value),
    is_right: answer !== null && value === BigInt(answer.value),
    explain: answer && (answer.explain_choices[choice ?? -1] ?? answer.explain),
  };
}

/** With null, the reader skips the question. */
export function commit(question: Question, guess: Guess | null): void {
  const result = guess && resolve(question, guess);
  useGuesses.setState(({ guesses }) => ({ guesses: new Map(guesses).set(question.index, result) }));
}

/** With hidden answers, the recording ends before the first question that is still open. */
export function barrierOf(lesson: ExportedLesson | null, guesses: Guesses): Question | undefined {
  return lesson?.predictions.find(({ answer, index }) => !answer && !guesses.has(index));
}

/** The questions as a lesson's list takes them. One that was skipped does not end the list. */
export function predictionsOf(lesson: ExportedLesson, guesses: Guesses): Run["predictions"] {
  return lesson.predictions
    .filter(({ index }) => guesses.get(index) !== null)
    .map((each) => ({ ...each, result: guesses.get(each.index) ?? null }));
}
