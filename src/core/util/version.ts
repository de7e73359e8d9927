/** An unknown `version` is assumed to be recent. */
export const isVersionAtLeast = (version: string | undefined, minVersion: string): boolean =>
  !version || version.localeCompare(minVersion, 'en', { numeric: true }) >= 0;
