import { ALargeSmall, CircleHelp, Moon, Sun } from "lucide-react";
import { useLook, usePreferences } from "../../store/preferences";
import { openDialog } from "../../store/store";
import { IconButton } from "../../widgets/controls";

/** The end of the header, on the live page and on an exported one. */
export function LookButtons() {
  const dark = useLook((look) => look.theme === "dark");
  const largeType = usePreferences((preferences) => preferences.largeType);
  return (
    <>
      <IconButton
        icon={ALargeSmall}
        className="quiet"
        label="Large type"
        pressed={largeType}
        onClick={() => usePreferences.setState({ largeType: !largeType })}
      />
      <IconButton
        icon={dark ? Sun : Moon}
        className="quiet"
        label={dark ? "Light theme" : "Dark theme"}
        onClick={() => usePreferences.setState({ theme: dark ? "light" : "dark" })}
      />
      <IconButton
        icon={CircleHelp}
        className="quiet"
        label="Keys and glossary"
        keys="?"
        onClick={() => openDialog({ name: "help" })}
      />
    </>
  );
}
