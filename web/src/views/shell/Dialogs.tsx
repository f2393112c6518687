import { lazy, memo, Suspense } from "react";
import { usePage } from "../../store/store";
import { RaceDialog } from "../cores/RaceDialog";
import { ExploreDialog } from "../explore/ExploreDialog";
import { CallForm } from "../program/CallForm";
import { TrustDialog } from "../share/TrustDialog";
import { HelpDialog } from "./HelpDialog";
import { MachinesDialog } from "./MachinesDialog";
import { NewMachineDialog } from "./NewMachineDialog";
import { OpenDialog } from "./OpenDialog";

const ShareDialog = lazy(() => import("../share/ShareDialog"));

export const Dialogs = memo(function Dialogs() {
  const dialog = usePage((page) => page.dialog);
  switch (dialog?.name) {
    case "new":
      return <NewMachineDialog />;
    case "open":
      return <OpenDialog />;
    case "help":
      return <HelpDialog />;
    case "form":
      return <CallForm />;
    case "race":
      return <RaceDialog />;
    case "explore":
      return <ExploreDialog />;
    case "share":
      return (
        <Suspense>
          <ShareDialog />
        </Suspense>
      );
    case "trust":
      return <TrustDialog {...dialog} />;
    case "machines":
      return <MachinesDialog retry={dialog.retry} />;
    default:
      return null;
  }
});
