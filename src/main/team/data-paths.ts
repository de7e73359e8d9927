import { join } from 'node:path';
import { HeadroomError } from '../../core/errors.ts';
import { type DataPaths, resolveDataPathsFromDirectory } from '../platform/data-paths.ts';

/** Adds the PostgreSQL URL from `HEADROOM_STORE` to `paths`, if the variable is set. */
export function resolveGatewayPaths(paths: DataPaths, env: NodeJS.ProcessEnv): DataPaths {
  const postgres = env.HEADROOM_STORE?.trim();
  if (!postgres) return paths;
  if (/^postgres(ql)?:\/\//.test(postgres) && URL.canParse(postgres)) return { ...paths, postgres };
  // The message omits the value, which may contain a password.
  throw new HeadroomError(
    'settings',
    'HEADROOM_STORE must be a URL like postgres://USER:PASSWORD@HOST/DATABASE. Percent-encode any / ? or # in the password.',
  );
}

/** Tenants share no file or table, so no query needs to filter by tenant. */
export const resolveTenantPaths = ({ directory, models, postgres }: DataPaths, tenant: string): DataPaths => ({
  ...resolveDataPathsFromDirectory(join(directory, 'tenants', tenant)),
  models,
  postgres,
  tenant,
});
