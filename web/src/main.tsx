import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { start } from "./store/machines";
import { applyPreferences } from "./store/preferences";
import "./styles/index.css";
import { App } from "./views/App";

applyPreferences();
void start();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
