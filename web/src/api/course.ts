// The routes of the course. Texts are Markdown, except titles, summaries and problems.

import type { Diagnostic } from "./builds";
import { fetchFile, request } from "./client";
import type { Status } from "./types";

interface Heading {
  name: string;
  title: string;
  summary: string | null;
  group: string;
  number: number | null;
  minutes: number | null;
  is_lab: boolean;
  is_removable: boolean;
  state: "new" | "started" | "done";
  points: number;
  earned: number;
  tasks_done: number;
}

export interface Entry extends Heading {
  tasks: number;
}

export interface Course {
  student: string | null;
  student_is_fixed: boolean;
  lessons: Entry[];
  /** Why each of the instructor's unreadable files is so. */
  problems: string[];
}

export interface Resolution {
  given: string;
  actual: string;
  given_choice: number | null;
  actual_choice: number | null;
  is_right: boolean;
  explain: string | null;
}

export interface Prediction {
  index: number;
  /** It is asked before this line starts, and resolved once the lines before `end_line` have ended. */
  line: number;
  end_line: number;
  ask: string;
  choices: string[] | null;
  unit: "number" | "size" | "hex";
  result: Resolution | null;
}

export type Guess = { choice: number } | { value: string };

export interface Goal {
  goal: string;
  /** 0 is a requirement, without which the task earns nothing. */
  points: number;
  is_hidden: boolean;
}

export interface Result {
  earned: number;
  points: number;
  is_passed: boolean;
  /** Why nothing could be judged. */
  problem: string | null;
  output: string | null;
  diagnostics: Diagnostic[];
  /** A hidden goal of a handout is judged only by the instructor, and `is_met` is null. */
  goals: (Goal & { is_met: boolean | null; reason: string | null })[];
  explanation: string | null;
}

export type Answers = Record<string, string>;

export interface Lab {
  name: string;
  starter: string;
  draft: string | null;
}

export interface Task {
  id: string;
  title: string;
  prompt: string;
  /** Null if no call is judged. */
  allow: string[] | null;
  always_allowed: string[];
  most_calls: number | null;
  names: string[];
  asks: { name: string; ask: string }[];
  goals: Goal[];
  points: number;
  hints: string[];
  has_solution: boolean;
  lab: Lab | null;
  /** The saved attempt's result and answers. */
  best: Result | null;
  answers: Answers;
}

export interface Lesson extends Heading {
  description: string | null;
  takeaway: string | null;
  lines: number;
  previous: string | null;
  next: string | null;
  predictions: Prediction[];
  tasks: Task[];
}

export interface Solution {
  lines: { core: number; do: string }[];
  schedule: string[];
  answers: Answers;
  source: string | null;
  explain: string | null;
}

export type Start = { resume?: boolean } | { source: string; test: number };
export type Attempt = { machine: string; answers: Answers } | { source: string };

export const courseApi = {
  read: () => request<Course>("GET", "course"),
  setStudent: (student: string) => request<Course>("PUT", "course/student", { student }),
};

export function lessonApi(name: string) {
  const base = `lessons/${encodeURIComponent(name)}`;
  return {
    read: () => request<Lesson>("GET", base),
    run: () => request<Status>("POST", `${base}/run`),
    predict: (index: number, guess: Guess) =>
      request<Prediction>("POST", `${base}/predictions/${index}`, guess),
    forget: () => request<Lesson>("DELETE", `${base}/progress`),
    remove: () => request<Course>("DELETE", base),
    submission: () => fetchFile(`${base}/submission`),
    task(id: string) {
      const task = `${base}/tasks/${encodeURIComponent(id)}`;
      return {
        start: (start: Start) => request<Status>("POST", `${task}/start`, start),
        check: (attempt: Attempt) => request<Result>("POST", `${task}/check`, attempt),
        saveDraft: (source: string) => request("PUT", `${task}/draft`, { source }),
        solution: () => request<Solution>("GET", `${task}/solution`),
      };
    },
  };
}
