// What plan-ls adds to LSP. docs/protocol.md describes each field.

import { NotificationType, RequestType, type Location } from 'vscode-languageclient/node';

/** The `planProtocol` that this extension is written to. */
export const PROTOCOL = 1;

export type Mode = 'plan' | 'pair' | 'execute';
export type Action = 'edit' | 'create' | 'move' | 'delete';

export interface Question {
  question: string;
  options: string[];
}

export interface StagedFile {
  path: string;
  action: Action;
  held: string | null;
}

export interface Status {
  mode: Mode;
  phase: 'idle' | 'working' | 'asking' | 'review';
  error: string | null;
  planId: string | null;
  title: string | null;
  plan: string;
  revision: string | null;
  planUri: string | null;
  conversationUri: string | null;
  offer: boolean;
  questions: Question[];
  consent: { question: string; details: string[] } | null;
  staged: { preview: boolean; steps: number[]; files: StagedFile[] } | null;
  checks: { command: string; verdict: string }[];
  tokens: { input: number; output: number; cached: number };
  model: string | null;
  profile: string | null;
  profiles: string[];
}

export interface Change extends StagedFile {
  uri: string;
  from: string | null;
  before: string | null;
  after: string | null;
}

export interface AppliedFile {
  uri: string;
  action: Action;
  line: number;
  clean: boolean;
}

export interface Context {
  active?: Location;
  diagnostics: (Location & { severity: number; message: string; source?: string })[];
}

interface Entry {
  id: string;
  title: string;
  snippet: string;
  updated: string;
}

export const readRequest = new RequestType<{ uri: string }, { text: string }, void>('plan/read');
export const historyRequest = new RequestType<object, Entry[], void>('plan/history');
export const changesRequest = new RequestType<object, Change[], void>('plan/changes');
export const statusNotification = new NotificationType<Status>('plan/status');
export const appliedNotification = new NotificationType<{ files: AppliedFile[] }>('plan/applied');
export const contextNotification = new NotificationType<Context>('plan/context');

/** A command's last argument, which has it refused once this status is out of date. */
export function asShown({ planId, revision }: Status): object {
  return { planId, revision };
}
