// Starting and stopping the search for a failing schedule. Its progress comes with the status.

import { adoptStatus, enqueue } from "./navigation";
import { setPage } from "./store";

/** Resolves to the server's objection, if it has one. */
export async function startExploring(
  preemptions: number,
  maxSchedules: number,
): Promise<string | null> {
  let problem: string | null = null;
  await enqueue(async (recording) => {
    const reply = await recording.api
      .explore(preemptions, maxSchedules)
      .catch((error: Error) => error);
    if (reply instanceof Error) problem = reply.message;
    else adoptStatus(recording, reply);
    setPage({ status: recording.status });
  });
  return problem;
}

export function stopExploring(): Promise<void> {
  return enqueue(async ({ api }) => void (await api.stopExploring()));
}
