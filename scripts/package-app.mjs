// Packages the staged app for this platform, as electron-builder.yml describes.

/** Apple Silicon reports an unsigned app as damaged, and electron-builder has no ad-hoc fallback of its own. */
export const getSigningConfig = (env) => (env.CSC_LINK || env.CSC_NAME ? {} : { mac: { identity: '-' } });

if (import.meta.main) {
  const { build } = await import('electron-builder');
  await build({ publish: 'never', config: getSigningConfig(process.env) });
}
