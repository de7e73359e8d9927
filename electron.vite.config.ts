import { defineConfig } from 'electron-vite';

/**
 * Electron's main process. The window has no preload script, and it loads the dashboard from the service, so that
 * page is built once, by `npm run build`, for the window and for browsers alike.
 */
export default defineConfig({
  main: {
    logLevel: 'warn',
    build: {
      // A flat directory two levels below the root, because src/main/platform/build-info.ts resolves paths relative to it.
      outDir: 'dist/desktop',
      externalizeDeps: false,
      rolldownOptions: {
        input: { index: 'src/main/desktop/electron/index.ts' },
        output: { chunkFileNames: '[name]-[hash].js' },
      },
    },
  },
});
