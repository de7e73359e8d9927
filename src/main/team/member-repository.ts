import { randomBytes } from 'node:crypto';
import type { SqlDatabase } from '../../core/db/sql-database.ts';
import { HeadroomError } from '../../core/errors.ts';
import type { Budget } from '../../core/ledger/reports/savings.ts';
import { hashText } from '../../core/util/hash.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { openDatabase } from '../platform/databases.ts';

const MEMBER_MIGRATIONS = [
  `CREATE TABLE members (
     name TEXT PRIMARY KEY,
     role TEXT NOT NULL,
     added_at INTEGER NOT NULL,
     -- NULL once revoked. The row stays, so that the tenant's data still expires.
     token_hash TEXT UNIQUE,
     budget TEXT
   );`,
];

/** The name is also used as a directory name and a schema name. */
const MEMBER_NAME_PATTERN = /^[a-z0-9]([a-z0-9_.-]{0,38}[a-z0-9])?$/;

/** The prefix distinguishes a member token from any provider's key, in any header or URL. */
export const MEMBER_TOKEN_PATTERN = /hrt_[0-9a-f]{48}/;

/** A token has 192 random bits, so it needs neither a salt nor a slow hash. */
export const hashMemberToken = (token: string): string => hashText(token, 64);

export interface TeamMember {
  name: string;
  /** A monitor can only read the metrics of all tenants. */
  role: 'tenant' | 'monitor';
  addedAt: number;
  tokenHash: string | null;
  budget: Budget | null;
}

/** Stores the members of a team gateway. */
export class MemberRepository {
  readonly #database: SqlDatabase;

  private constructor(database: SqlDatabase) {
    this.#database = database;
  }

  static async open(paths: DataPaths): Promise<MemberRepository> {
    return new MemberRepository(await openDatabase(paths, 'members', MEMBER_MIGRATIONS));
  }

  async list(): Promise<TeamMember[]> {
    const rows = await this.#database.query<Omit<TeamMember, 'budget'> & { budget: string | null }>(
      'SELECT name, role, added_at AS "addedAt", token_hash AS "tokenHash", budget FROM main.members ORDER BY name',
    );
    return rows.map((row) => ({ ...row, budget: JSON.parse(row.budget ?? 'null') }));
  }

  /** Returns a new token, of which only the hash is stored. Adding a revoked `name` again restores its data and budget. */
  async add(name: string, role: TeamMember['role'] = 'tenant'): Promise<string> {
    if (!MEMBER_NAME_PATTERN.test(name)) {
      const rule = 'up to 40 lowercase letters and digits, with . _ or - between them';
      throw new HeadroomError('invalid_request', `Invalid member name ${JSON.stringify(name)}. Use ${rule}.`);
    }
    const token = `hrt_${randomBytes(24).toString('hex')}`;
    const insertedRows = await this.#database.query(
      `INSERT INTO main.members VALUES (?, ?, ?, ?, NULL) ON CONFLICT (name) DO UPDATE SET token_hash = excluded.token_hash
       WHERE members.token_hash IS NULL AND members.role = excluded.role RETURNING name`,
      ...[name, role, Date.now(), hashMemberToken(token)],
    );
    if (insertedRows.length > 0) return token;
    throw new HeadroomError(
      'invalid_request',
      `The name ${name} is taken. For a new token, revoke it and add it again with the same role.`,
    );
  }

  revoke(name: string): Promise<void> {
    return this.#updateColumn(name, 'token_hash', null);
  }

  setBudget(name: string, budget: Budget | null): Promise<void> {
    return this.#updateColumn(name, 'budget', budget && JSON.stringify(budget));
  }

  close(): Promise<void> {
    return this.#database.close();
  }

  async #updateColumn(name: string, column: string, value: string | null): Promise<void> {
    const updatedRows = await this.#database.query(
      `UPDATE main.members SET ${column} = ? WHERE name = ? RETURNING name`,
      value,
      name,
    );
    if (updatedRows.length === 0)
      throw new HeadroomError('not_found', `No member is named ${name}. See \`headroom team list\`.`);
  }
}
