import { defineConfig } from "@playwright/test";
import { CHROMIUM_ARGUMENTS, findChromium } from "./harness/chromium";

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
    {
      name: "tests",
      testDir: "../tests/browser",
      use: { contextOptions: { reducedMotion: "reduce" } },
    },
    { name: "benchmark", testDir: "../benchmarks", testMatch: "*.mts", timeout: 900_000 },
    { name: "screenshots", testDir: "harness", testMatch: "screenshots.ts" },
  ],
});
