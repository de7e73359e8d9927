import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { HeadroomError } from '../../../core/errors.ts';
import type { ConfigFileChange } from '../../api/agents.ts';
import { readFileIfExists, removeEmptyDirectories, writeFileAtomically } from '../../platform/files.ts';
import { ConfigDocument } from './document.ts';
import { buildRedactedDiff } from './preview.ts';
import type { AppliedEdit, ConfigEdit } from './types.ts';

/** The record needed to restore the user's files. Stored in the journal, so its property names are fixed. */
export interface UndoLog {
  changes: AppliedEdit[];
  /** Files and directories that did not exist before the edits. */
  created: string[];
}

/** Edits to a set of config files, held in memory until `commit`. */
export class ConfigTransaction {
  readonly #files = new Map<string, { originalText: string | undefined; document: ConfigDocument }>();
  readonly #createdPaths: string[];

  /** Starts from the files on disk with the edits of the given undo log reverted. */
  constructor({ changes, created }: UndoLog = { changes: [], created: [] }) {
    this.#createdPaths = created;
    for (const change of changes.toReversed()) this.openDocument(change.file).revert(change);
  }

  openDocument(file: string): ConfigDocument {
    let entry = this.#files.get(file);
    if (!entry) {
      const originalText = readFileIfExists(file);
      entry = { originalText, document: new ConfigDocument(file, originalText) };
      this.#files.set(file, entry);
    }
    return entry.document;
  }

  /** The parsed contents of every file opened so far. */
  get openConfigs(): unknown[] {
    return [...this.#files.values()].map(({ document }) => document.data);
  }

  apply(edits: readonly ConfigEdit[]): UndoLog {
    const changes = edits.flatMap((edit) => this.openDocument(edit.file).apply(edit) ?? []);
    const nonUtf8File = this.#getPendingWrites().find(
      ({ path, originalText }) => originalText && !isUtf8(readFileSync(path)),
    );
    if (nonUtf8File) {
      throw new HeadroomError('settings', `${nonUtf8File.path} is not saved as UTF-8. The file is unchanged.`);
    }
    const findNewPaths = (path: string): string[] =>
      existsSync(path) && !this.#createdPaths.includes(path) ? [] : [path, ...findNewPaths(dirname(path))];
    const created = new Set(changes.flatMap(({ file }) => findNewPaths(file)));
    return { changes, created: [...created] };
  }

  preview(): ConfigFileChange[] {
    return this.#getPendingWrites().map(({ path, originalText, text }) => ({
      path,
      action: originalText === undefined ? 'create' : text === undefined ? 'delete' : 'edit',
      diff: buildRedactedDiff(originalText ?? '', text ?? ''),
    }));
  }

  /** Returns a file with a pending write that another process has modified since it was read. */
  findConcurrentlyModifiedFile(): string | undefined {
    return this.#getPendingWrites().find(({ path, originalText }) => readFileIfExists(path) !== originalText)?.path;
  }

  commit(): void {
    for (const { path, text } of this.#getPendingWrites()) {
      if (text === undefined) rmSync(realpathSync(path));
      else writeFileAtomically(path, text);
    }
    removeEmptyDirectories(this.#createdPaths);
  }

  /** The files that change. `text` is `undefined` for a file that Headroom created and that is now empty. */
  #getPendingWrites(): { path: string; originalText?: string; text?: string }[] {
    return [...this.#files].flatMap(([path, { originalText, document }]) => {
      const isEmpty =
        /^[\s{}]*$/.test(document.text) && (originalText === undefined || this.#createdPaths.includes(path));
      const text = isEmpty ? undefined : document.text;
      return text === originalText ? [] : { path, originalText, text };
    });
  }
}
