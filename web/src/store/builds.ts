// The applications and kernels that a machine can be given: the examples, and the user's own.

import { create } from "zustand";
import { type ExampleApplication, fetchExampleApplications } from "../api/builds";
import { APPS, withoutHash } from "../api/options";
import { usePage } from "./store";

interface Builds {
  examples: ExampleApplication[] | null;
  /** Of the machines that this page has shown, the latest of each name, as `name@hash`. */
  apps: string[];
  kernels: string[];
}

/** The editor opens on the first, and this one needs nothing of its machine. */
const SIMPLEST = "lazy-squares.c";

function simplestFirst(examples: ExampleApplication[]): ExampleApplication[] {
  return examples.toSorted((a, b) => Number(b.name === SIMPLEST) - Number(a.name === SIMPLEST));
}

export const useBuilds = create<Builds>(() => ({ examples: null, apps: [], kernels: [] }));

function withLatest(keys: string[], key: string | null): string[] {
  if (!key?.includes("@")) return keys;
  return [key, ...keys.filter((each) => withoutHash(each) !== withoutHash(key))];
}

export function noteBuild(app: string | null, kernel: string | null): void {
  useBuilds.setState(({ apps, kernels }) => ({
    apps: withLatest(apps, app),
    kernels: withLatest(kernels, kernel),
  }));
}

usePage.subscribe(({ status }, before) => {
  if (status && status.id !== before.status?.id) noteBuild(status.config.app, status.config.kernel);
});

/** Without them the choice is only smaller, and a server that does not answer has a banner. */
export async function loadExampleApplications(): Promise<ExampleApplication[]> {
  const examples =
    useBuilds.getState().examples ??
    (await fetchExampleApplications().then(simplestFirst, () => null));
  useBuilds.setState({ examples });
  return examples ?? [];
}

/** Each value for a machine's `app`, with its sentence. */
export function applicationChoices({ apps, examples }: Builds): Record<string, string> {
  const titles = new Map(examples?.map(({ name, title }) => [name, `${title}.`]));
  const own = apps.map((key) => [key, titles.get(withoutHash(key)) ?? "Your own application."]);
  const others = [...titles].filter(([name]) => !apps.map(withoutHash).includes(name));
  return { ...APPS, ...Object.fromEntries([...own, ...others]) };
}
