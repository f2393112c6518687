// The server's one run of benchmarks.

import type { PlotEvent, TableEvent } from "../script/events";
import { request } from "./client";

export interface Wishes {
  benchmarks: string[];
  systems: string[];
  cores: number[];
  pages: number | null;
  repeats: number | null;
  instructions: boolean;
  machine: { tunings: string[] };
}

export interface Row {
  benchmark: string;
  system: string;
  cores: number;
  operation: string;
  ns_per_op: number;
}

export interface Section {
  benchmark: string;
  table: TableEvent;
  plots: PlotEvent[];
}

export interface Benchmarks {
  systems: string[];
  usual_cores: number[];
  host_cpus: number;
  running: boolean;
  done: number;
  total: number;
  case: string;
  error: string | null;
  rows: Row[];
  sections: Section[];
  setting: string | null;
  remarks: string[];
}

export const benchmarksApi = {
  read: () => request<Benchmarks>("GET", "benchmarks"),
  start: (wishes: Wishes) => request<Benchmarks>("POST", "benchmarks", wishes),
  stop: () => request<Benchmarks>("DELETE", "benchmarks"),
};
