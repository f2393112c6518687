// The script and the style sheet that `pagewalk export` writes into a page, with the fonts inside.

import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // Only Vite's helper for loading further files reads it, and there are none.
  define: { "import.meta": "{}" },
  build: {
    outDir: "../server/pagewalk/assets/web/offline",
    emptyOutDir: true,
    assetsInlineLimit: Number.POSITIVE_INFINITY,
    cssCodeSplit: false,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: "src/offline/main.tsx",
      // A browser refuses modules that come from a file, so this is one plain script.
      output: { format: "iife", entryFileNames: "viewer.js", assetFileNames: "viewer[extname]" },
    },
  },
});
