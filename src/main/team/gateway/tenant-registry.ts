import { HeadroomError } from '../../../core/errors.ts';
import type { DataPaths } from '../../platform/data-paths.ts';
import { createPipeline, type ServiceContainer } from '../../service/container.ts';
import { resolveTenantPaths } from '../data-paths.ts';
import { hashMemberToken, type MemberRepository, type TeamMember } from '../member-repository.ts';
import { Tenant } from './tenant.ts';

const RELOAD_INTERVAL_MS = 2000;

/** Caches the member list and holds one `Tenant` per member. Cached tokens keep working while the database is down. */
export class TenantRegistry {
  readonly tenants = new Map<string, Tenant>();
  readonly #paths: DataPaths;
  readonly #repository: MemberRepository;
  readonly #container: ServiceContainer;
  #membersByTokenHash = new Map<string | null, TeamMember>();
  #pendingReload?: Promise<void>;
  #reloadTimer?: NodeJS.Timeout;
  #isDatabaseReachable = true;
  #isClosed = false;

  constructor(paths: DataPaths, repository: MemberRepository, container: ServiceContainer) {
    this.#paths = paths;
    this.#repository = repository;
    this.#container = container;
  }

  /** Whether the last reload succeeded. */
  get isDatabaseReachable(): boolean {
    return this.#isDatabaseReachable;
  }

  get hasActiveMembers(): boolean {
    return this.#membersByTokenHash.size > 0;
  }

  async start(): Promise<void> {
    await this.#loadMembers();
    this.#reloadTimer = setInterval(() => this.#reloadMembers(), RELOAD_INTERVAL_MS).unref();
  }

  async findMemberByToken(token: string): Promise<TeamMember | undefined> {
    const hash = hashMemberToken(token);
    // The token may have been added since the last reload.
    if (!this.#membersByTokenHash.has(hash)) await this.#reloadMembers();
    if (this.#isClosed) throw new HeadroomError('service', 'This Headroom gateway is stopping.');
    return this.#membersByTokenHash.get(hash);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#reloadTimer);
    await this.#pendingReload;
    await Promise.all([
      this.#repository.close(),
      ...[...this.tenants.values()].map((tenant) => tenant.closeConnections()),
    ]);
  }

  #reloadMembers(): Promise<void> {
    this.#pendingReload ??= this.#loadMembers()
      .catch((error) => {
        if (this.#isDatabaseReachable) this.#container.observer.log.writeIssue('members-not-reloaded', error);
        this.#isDatabaseReachable = false;
      })
      .finally(() => {
        this.#pendingReload = undefined;
      });
    return this.#pendingReload;
  }

  async #loadMembers(): Promise<void> {
    const members = await this.#repository.list();
    for (const { name } of members.filter(({ name, role }) => role === 'tenant' && !this.tenants.has(name)))
      this.tenants.set(name, new Tenant(await this.#container.openContext(resolveTenantPaths(this.#paths, name))));
    for (const member of members) this.tenants.get(member.name)?.applyMember(member);
    this.#membersByTokenHash = new Map(
      members.flatMap((member) => (member.tokenHash ? [[member.tokenHash, member]] : [])),
    );
    if (!this.#isDatabaseReachable) this.#handleDatabaseRecovery();
  }

  /** During the outage each replica cached its own decisions. New pipelines make all replicas send the same bytes again. */
  #handleDatabaseRecovery(): void {
    this.#isDatabaseReachable = true;
    for (const { tenantContext } of this.tenants.values()) tenantContext.pipeline = createPipeline(tenantContext);
    this.#container.observer.log.write('info', 'recovered');
  }
}
