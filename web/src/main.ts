import { takeGdbKey } from "./api/gdbKey";
import { keepChecking } from "./store/checks";
import { keepLessonRead } from "./store/course";
import { keepGdbInStep } from "./store/debugging";
import { keepHistory } from "./store/live";
import { start } from "./store/machines";
import { applyPreferences } from "./store/preferences";
import { keepVisits } from "./store/visits";
import "./styles/index.css";

takeGdbKey();
applyPreferences();
keepChecking();
keepGdbInStep();
keepHistory();
keepLessonRead();
keepVisits();
// The machine boots while the views load.
void start();
void import("./views/render");
