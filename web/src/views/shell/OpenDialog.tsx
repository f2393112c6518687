import { FileUp } from "lucide-react";
import { create } from "zustand";
import type { LogOptions } from "../../api/types";
import { takeSources } from "../../store/bench";
import { openFile } from "../../store/machines";
import { openDialog } from "../../store/store";
import { Modal } from "../../widgets/Modal";
import { LinkField } from "../share/LinkField";

export const useLogOptions = create<LogOptions>(() => ({ cores: null, touch: false }));

const CORE_COUNTS = [1, 2, 4, 8, 16, 20, 32, 64];

function open(files: File[], options: LogOptions): void {
  const [file] = takeSources(files);
  if (file) void openFile(file, options);
  else if (files.length > 0) openDialog(null);
}

export function OpenDialog() {
  const options = useLogOptions();
  return (
    <Modal
      title="Open a file"
      description="A scenario (YAML), a saved journal or an strace log. It gets a new machine, which replaces this one. A Python, C or C++ file opens in its editor."
    >
      <label className="file-picker">
        <FileUp aria-hidden />
        <strong>Choose a file</strong>
        <span className="muted">or drop one anywhere on the page</span>
        <input
          type="file"
          className="unseen"
          onChange={({ target }) => open([...(target.files ?? [])], options)}
        />
      </label>
      <LinkField />
      <fieldset className="fields">
        <legend className="eyebrow">For an strace log</legend>
        <label>
          Cores
          <select
            value={options.cores ?? ""}
            onChange={({ target }) =>
              useLogOptions.setState({ cores: Number(target.value) || null })
            }
          >
            <option value="">default</option>
            {CORE_COUNTS.map((count) => (
              <option key={count}>{count}</option>
            ))}
          </select>
        </label>
        <label className="check">
          <input
            type="checkbox"
            checked={options.touch}
            onChange={({ target }) => useLogOptions.setState({ touch: target.checked })}
          />
          Touch each writable mapping, since a log shows no page faults
        </label>
      </fieldset>
      <p className="muted">
        To record a program: <code>strace -f -e trace=memory,process -o my.strace PROGRAM</code>
      </p>
    </Modal>
  );
}
