import { defineConfig } from "@playwright/test";
import { CHROMIUM_ARGUMENTS, findChromium } from "./harness/chromium";

const BROWSER_TESTS = {
  testDir: "../tests/browser",
  use: { contextOptions: { reducedMotion: "reduce" } },
} as const;

export default defineConfig({
  workers: 1,
  // These only end a test that hangs. No test waits for time to pass.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  forbidOnly: true,
  use: {
    viewport: { width: 1440, height: 900 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findChromium(), args: CHROMIUM_ARGUMENTS },
  },
  projects: [
    { name: "tests", grepInvert: /@long/, ...BROWSER_TESTS },
    { name: "long", grep: /@long/, ...BROWSER_TESTS },
    { name: "hub", ...BROWSER_TESTS, testDir: "../tests/deploy", timeout: 900_000 },
    { name: "benchmark", testDir: "../benchmarks", testMatch: "*.mts", timeout: 900_000 },
    { name: "screenshots", testDir: "harness", testMatch: "screenshots.ts" },
  ],
});
