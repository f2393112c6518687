import { start } from "./store/machines";
import { applyPreferences } from "./store/preferences";
import "./styles/index.css";

applyPreferences();
// The machine boots while the views load.
void start();
void import("./views/render");
