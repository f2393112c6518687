import { type App, expect } from "../../web/harness/test";
import { drawn } from "./drawn";
import { expected } from "./expected";

/** Compares the picture with a fresh snapshot from the live kernel, and gives the picture. */
export async function compareWithKernel(app: App, id: string) {
  const snapshot = await app.server.api("GET", `machines/${id}/state`);
  expect(await app.position()).toBe(snapshot.step);
  const picture = await drawn(app.page);
  expect(picture, `step ${snapshot.step}`).toEqual(expected(snapshot, picture));
  return picture;
}
