import { readFileSync } from "node:fs";
import react from "@vitejs/plugin-react";
import type { Plugin } from "vite";
import { defineConfig } from "vitest/config";

const PYODIDE_FILES = [
  "pyodide.mjs",
  "pyodide.asm.mjs",
  "pyodide.asm.wasm",
  "pyodide-lock.json",
  "python_stdlib.zip",
];

/** Pyodide finds its files by their names, so the folder carries the version in place of a hash. */
function pyodideFiles(): Plugin {
  const read = (name: string) =>
    readFileSync(new URL(`node_modules/pyodide/${name}`, import.meta.url));
  return {
    name: "pyodide-files",
    generateBundle() {
      const { version } = JSON.parse(read("package.json").toString());
      for (const name of PYODIDE_FILES)
        this.emitFile({
          type: "asset",
          fileName: `assets/pyodide-${version}/${name}`,
          source: read(name),
        });
    },
  };
}

/**
 * Observable Plot uses far more of d3 than the first picture does. A module that both import is
 * loaded whole with the page, so Plot gets copies of its own.
 */
function ownD3ForPlot(): Plugin {
  return {
    name: "own-d3-for-plot",
    apply: "build",
    enforce: "pre",
    async resolveId(source, importer) {
      if (!importer?.includes("/@observablehq/plot/") && !importer?.endsWith("?plot")) return null;
      const found = await this.resolve(source, importer.replace("?plot", ""));
      return found?.id.includes("/node_modules/d3") ? { ...found, id: `${found.id}?plot` } : found;
    },
  };
}

export default defineConfig({
  // Relative addresses let the page work under any prefix.
  base: "./",
  plugins: [react(), pyodideFiles(), ownD3ForPlot()],
  worker: { format: "es" },
  build: {
    outDir: "../server/pagewalk/assets/web",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    reportCompressedSize: false,
  },
  test: { include: ["src/**/*.test.ts"], testTimeout: 60_000 },
});
