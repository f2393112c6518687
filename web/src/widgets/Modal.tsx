import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import type { ReactNode } from "react";
import { openDialog } from "../store/store";

interface ModalProps {
  title: string;
  description: string;
  wide?: boolean;
  children: ReactNode;
}

export function Modal(props: ModalProps) {
  return (
    <Dialog.Root open onOpenChange={() => openDialog(null)}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content className={props.wide ? "modal wide" : "modal"}>
          <Dialog.Title>{props.title}</Dialog.Title>
          <Dialog.Description className="muted">{props.description}</Dialog.Description>
          {props.children}
          <Dialog.Close className="button square quiet modal-close" aria-label="Close">
            <X aria-hidden />
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
