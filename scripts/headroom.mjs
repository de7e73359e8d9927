// `npm run headroom`. npm runs scripts in the package directory, so this restores the caller's working directory.
process.env.PWD = process.env.INIT_CWD ?? process.cwd();
process.chdir(process.env.PWD);
await import(new URL('../dist/main/cli.js', import.meta.url).href);
