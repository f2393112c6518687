import { CALLS } from "../../wire/schema";

export interface CallSite {
  name: string;
  argument: number;
}

/** The call, and which of its arguments, that the end of `text` lies in. */
export function callSiteAt(text: string, calls: object = CALLS): CallSite | null {
  const open: CallSite[] = [];
  for (const [token, name] of text.matchAll(/(\w*)\s*\(|[,)]|\w+/g)) {
    const innermost = open.at(-1);
    if (name !== undefined) open.push({ name, argument: 0 });
    else if (token === ")") open.pop();
    else if (token === "," && innermost) innermost.argument++;
  }
  return open.findLast(({ name }) => Object.hasOwn(calls, name)) ?? null;
}

export function constantsWith(prefix: string, constants: Record<string, string>): string[] {
  return Object.keys(constants).filter((name) => name.startsWith(prefix));
}
