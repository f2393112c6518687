import { takeGdbKey } from "./api/gdbKey";
import { keepChecking } from "./store/checks";
import { keepGdbInStep } from "./store/debugging";
import { keepHistory } from "./store/live";
import { start } from "./store/machines";
import { applyPreferences } from "./store/preferences";
import "./styles/index.css";

takeGdbKey();
applyPreferences();
keepChecking();
keepGdbInStep();
keepHistory();
// The machine boots while the views load.
void start();
void import("./views/render");
