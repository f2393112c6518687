import { keepChecking } from "./store/checks";
import { keepHistory } from "./store/live";
import { start } from "./store/machines";
import { applyPreferences } from "./store/preferences";
import "./styles/index.css";

applyPreferences();
keepChecking();
keepHistory();
// The machine boots while the views load.
void start();
void import("./views/render");
