// Choosing the server's kernel, or a copy of kernel.elf from the user's disk.

import { useRef, useState } from "react";
import { sendKernel } from "../../api/builds";
import { messageOf } from "../../api/client";
import { withoutHash } from "../../api/options";
import { noteBuild, useBuilds } from "../../store/builds";
import { Message } from "../../widgets/Message";

export function KernelChoice({ initial }: { initial: string | null }) {
  const kernels = useBuilds((builds) => builds.kernels);
  const [chosen, setChosen] = useState(initial ?? "");
  const [problem, setProblem] = useState<string | null>(null);
  const [sending, setSending] = useState<string | null>(null);
  const picker = useRef<HTMLInputElement>(null);

  async function send(file: File): Promise<void> {
    setProblem(null);
    setSending(file.name);
    try {
      const key = await sendKernel(file);
      noteBuild(null, key);
      setChosen(key);
    } catch (error) {
      setProblem(messageOf(error));
    }
    setSending(null);
  }

  return (
    <div className="fields kernel-choice">
      <label>
        Kernel
        <select
          name="kernel"
          // While a file is on its way, this keeps the form from booting another kernel.
          required={sending !== null}
          value={sending ? "" : chosen}
          onChange={({ target }) => setChosen(target.value)}
        >
          <option value="">{sending ? `Sending ${sending}…` : "pagewalk’s own"}</option>
          {kernels.map((key) => (
            <option key={key} value={key}>
              {withoutHash(key)}
            </option>
          ))}
        </select>
      </label>
      <button
        type="button"
        className="button"
        title="A copy of server/pagewalk/assets/kernel.elf"
        onClick={() => picker.current?.click()}
      >
        Add a build…
      </button>
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files?.[0]) void send(target.files[0]);
          target.value = "";
        }}
      />
      {problem && (
        <p className="failed" role="alert">
          <Message text={problem} />
        </p>
      )}
    </div>
  );
}
