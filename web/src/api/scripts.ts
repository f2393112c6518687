// The routes that scripts need: the gallery, the client's names, and a lease on machines.

import { request } from "./client";

export interface GalleryScript {
  name: string;
  title: string;
  description: string | null;
  source: string;
}

/** A name of the Python client. */
export interface ClientName {
  label: string;
  /** Its class, or "pagewalk". */
  owner: string;
  kind: "method" | "function" | "class" | "property" | "constant";
  signature: string | null;
  doc: string | null;
  returns: string | null;
}

export interface LeaseNews {
  lease: string;
  machines: string[];
  latest: string | null;
  kept: string[];
}

export interface Lease {
  id: string;
  /** Deletes its machines, and gives the ids of those that were kept. */
  end(): Promise<string[]>;
}

export const fetchGallery = () => request<GalleryScript[]>("GET", "scripts");
export const fetchClientNames = () => request<ClientName[]>("GET", "client/completions");

const NO_SERVER = "The connection to the server is lost. Is pagewalk still running?";

/** The machines of a lease go when its socket closes, and so with the tab. */
export function openLease(
  onNews: (news: LeaseNews) => void,
  onLost: (error: Error) => void,
): Promise<Lease> {
  const socket = new WebSocket(new URL("api/lease", document.baseURI).href.replace(/^http/, "ws"));
  let latest: LeaseNews | null = null;
  let isEnding = false;

  async function end(): Promise<string[]> {
    isEnding = true;
    // If this fails, closing the socket does the same.
    const last = await request<LeaseNews>("DELETE", `lease/${latest?.lease}`).catch(() => latest);
    socket.close();
    return last?.kept ?? [];
  }

  return new Promise((resolve, reject) => {
    socket.onmessage = ({ data }) => {
      latest = JSON.parse(data) as LeaseNews;
      resolve({ id: latest.lease, end });
      if (!isEnding) onNews(latest);
    };
    socket.onclose = () => {
      if (!isEnding) (latest ? onLost : reject)(new Error(NO_SERVER));
    };
  });
}
