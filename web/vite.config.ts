import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Relative addresses let the page work under any prefix.
  base: "./",
  plugins: [react()],
  build: {
    outDir: "../server/pagewalk/assets/web",
    emptyOutDir: true,
    assetsInlineLimit: 0,
  },
  test: { include: ["src/**/*.test.ts"], testTimeout: 60_000 },
});
