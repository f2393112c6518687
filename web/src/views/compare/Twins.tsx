// The ways to run this machine's program again on another kernel.

import { ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useEffect } from "react";
import type { Status } from "../../api/types";
import { compareWithTwin } from "../../store/branches";
import { applicationChoices, loadExampleApplications, useBuilds } from "../../store/builds";
import { otherTwins, usualTwins } from "./variations";

export function TwinMenu({ status }: { status: Status }) {
  const builds = useBuilds();
  useEffect(() => void loadExampleApplications(), []);
  const groups = Object.entries({
    Kernels: usualTwins(status),
    ...otherTwins(status, applicationChoices(builds), builds.kernels),
  });
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="button">
        Run it on another kernel <ChevronDown aria-hidden />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          tabIndex={0}
          className="menu twins"
          align="end"
          sideOffset={6}
          collisionPadding={8}
        >
          {groups
            .filter(([, twins]) => twins.length > 0)
            .map(([heading, twins]) => (
              <DropdownMenu.Group key={heading} aria-label={heading}>
                <DropdownMenu.Label className="eyebrow">{heading}</DropdownMenu.Label>
                {twins.map(({ title, about, variation }) => (
                  <DropdownMenu.Item key={title} onSelect={() => void compareWithTwin(variation)}>
                    <strong>{title}</strong>
                    <span className="muted">{about}</span>
                  </DropdownMenu.Item>
                ))}
              </DropdownMenu.Group>
            ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function TwinCards({ status }: { status: Status }) {
  const subject = status.program ? `“${status.program.title}”` : "what you ran in the console";
  if (status.process)
    return (
      <p className="empty">
        A Linux program cannot be repeated on a second kernel. Run <code>pagewalk exec</code> again
        with <code>--set design=global</code> or <code>--stock</code>.
      </p>
    );
  if (!status.program && status.calls === 0)
    return (
      <p className="empty">
        There is nothing to compare yet. Open an example, or make some calls in the console.
      </p>
    );
  return (
    <div className="invitation">
      <h2>Run {subject} on a second kernel</h2>
      <p className="muted">
        Both machines run it to its end. You then see their results, steps, lock waits and
        shootdowns for each call, and their states side by side.
      </p>
      <div className="cards">
        {usualTwins(status).map(({ title, about, variation }) => (
          <button key={title} type="button" onClick={() => compareWithTwin(variation)}>
            <strong>{title}</strong>
            <span className="muted">{about}</span>
          </button>
        ))}
      </div>
      <TwinMenu status={status} />
      <p className="muted">
        Two branches can be compared too: go back to any step, press <b>Continue from here</b>, and
        do something else.
      </p>
    </div>
  );
}
