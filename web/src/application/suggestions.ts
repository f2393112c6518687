// Lines of the call language with which to try an application.

import type { Application } from "../api/types";

const MAP = "p = mmap(NULL, 64K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)";
const ALLOCATE = "b = malloc(8K)";
const REACHING_HOOK: Record<string, string[]> = {
  app_mmap: [MAP],
  app_place: [MAP],
  app_mprotect: [MAP, "mprotect(p, 64K, PROT_READ)"],
  app_madvise: [MAP, "madvise(p, 64K, MADV_DONTNEED)"],
  app_mincore: [MAP, "mincore(p, 64K)"],
  app_mremap: [MAP, "p = mremap(p, 64K, 128K, MREMAP_MAYMOVE)"],
  app_munmap: [MAP, "munmap(p, 64K)"],
  app_malloc: [ALLOCATE],
  app_free: [ALLOCATE, "free(b)"],
};
const PLAIN_ARGUMENTS: Record<string, string> = { size: "64K", number: "1", value: "1" };

/** From `Try:` to the end of its comment, or of its paragraph there. */
const ADVICE = /(?:\/\/|\*) *Try:(.*(?:\n *(?:\/\/|\*(?!\/)) *\S.*)*)/gi;
const CALL = /(?:\b\w+ *= *)?\b\w+\((?:[^()\n]|\([^()\n]*\))*\)/g;

export function functionOf(line: string): string {
  return /(\w+) *\(/.exec(line)?.[1] ?? "";
}

/**
 * The calls that the source's comments advise, and one for each function that they leave out.
 * Without advice, also calls that reach its hooks.
 */
export function suggestionsFor({ functions, hooks }: Application, source: string): string[] {
  const advised = [...source.matchAll(ADVICE)].flatMap(([, text = ""]) => text.match(CALL) ?? []);
  const lines: string[] = [...advised];
  const bound = () => lines.flatMap((line) => /^(\w+) *=/.exec(line)?.[1] ?? []);

  function argumentFor(type: string): string {
    if (type !== "address") return PLAIN_ARGUMENTS[type] ?? "0";
    if (bound().length === 0) lines.push(MAP);
    return bound().at(-1) as string;
  }

  for (const [name, { params, returns }] of Object.entries(functions)) {
    if (advised.some((line) => functionOf(line) === name)) continue;
    const call = `${name}(${params.map(({ type }) => argumentFor(type)).join(", ")})`;
    const letter = [..."tuvwxyz"].find((each) => !bound().includes(each));
    lines.push(returns === "address" && letter ? `${letter} = ${call}` : call);
  }
  if (advised.length > 0) return lines;
  const reaching = Object.entries(REACHING_HOOK).filter(([hook]) => hooks.includes(hook));
  return [...new Set([...lines, ...reaching.flatMap(([, calls]) => calls)])];
}
