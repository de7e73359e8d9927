import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'electron-builder';
import { describe, expect, it, onTestFinished } from 'vitest';
import which from 'which';
import { parse } from 'yaml';
import { createTempDirectory } from '../support/service.ts';

const WINE = '/usr/lib/wine/wine64';
const WINE_SERVER = '/usr/lib/wine/wineserver64';
const RUN_KEY = String.raw`Software\Microsoft\Windows\CurrentVersion\Run`;
const { appId, nsis } = parse(readFileSync('electron-builder.yml', 'utf8'));

/**
 * Replaces electron-builder's template, whose plugins are a download. It adds the app's login entry, runs the hook,
 * and writes what remains of that entry to `login.txt`.
 */
const UNINSTALLER_SOURCE = String.raw`
Target amd64-unicode
OutFile uninstall.exe
SilentInstall silent
RequestExecutionLevel user
!include LogicLib.nsh
!include FileFunc.nsh
!define APP_ID "${appId}"
!define isUpdated '$R8 == "--updated"'
!include "${resolve(nsis.include)}"
Section
  ${'$'}{GetParameters} $R8
  StrCpy $INSTDIR $EXEDIR
  WriteRegStr HKCU "${RUN_KEY}" "${appId}" "enabled"
  !insertmacro customUnInstall
  ReadRegStr $1 HKCU "${RUN_KEY}" "${appId}"
  FileOpen $2 "$INSTDIR\login.txt" w
  FileWrite $2 $1
  FileClose $2
SectionEnd`;

const hasNsisAndWine = process.env.CI || (which.sync('makensis', { nothrow: true }) && existsSync(WINE));

describe.runIf(process.platform === 'linux' && process.arch === 'x64')('the installers', () => {
  it.runIf(hasNsisAndWine)('the NSIS hook unwraps the agents and removes the login entry, except in an update', () => {
    const root = createTempDirectory();
    const appDirectory = join(root, 'Program Files', 'Headroom');
    mkdirSync(join(appDirectory, 'resources/bin'), { recursive: true });
    writeFileSync(join(appDirectory, 'resources/bin/headroom.cmd'), '@echo %*>"%~dp0..\\..\\command.txt"\r\n');
    writeFileSync(join(appDirectory, 'uninstall.nsi'), UNINSTALLER_SOURCE);
    // electron-builder also treats warnings as errors.
    const compilation = spawnSync('makensis', ['-WX', 'uninstall.nsi'], { cwd: appDirectory, encoding: 'utf8' });
    expect(compilation.status, compilation.stderr).toBe(0);

    // The overrides keep Wine from offering to download Mono and Gecko.
    const env = {
      HOME: root,
      LANG: 'C.UTF-8',
      WINEPREFIX: join(root, 'wine'),
      WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
    };
    onTestFinished(() => void spawnSync(WINE_SERVER, ['--kill'], { env }));
    function runUninstaller(...args) {
      expect(spawnSync(WINE, ['uninstall.exe', ...args], { cwd: appDirectory, env, stdio: 'ignore' }).status).toBe(0);
      const readOutput = (name) => readFileSync(join(appDirectory, name), { encoding: 'utf8', flag: 'a+' }).trim();
      return { command: readOutput('command.txt'), loginEntry: readOutput('login.txt') };
    }
    expect(runUninstaller('--updated')).toEqual({ command: '', loginEntry: 'enabled' });
    expect(runUninstaller()).toEqual({ command: 'uninstall', loginEntry: '' });
  });

  it("the AppImage's desktop entry keeps the sandbox, which the libfuse2 toolset disables", async () => {
    const root = createTempDirectory();
    const manifest = { name: 'headroom', version: '1.0.0', description: 'Stub', main: 'index.js', author: 'Stub' };
    writeFileSync(join(root, 'package.json'), JSON.stringify(manifest));
    async function computeExecLine(overrides) {
      let desktopEntry;
      await build({
        linux: ['AppImage'],
        prepackaged: root,
        publish: 'never',
        config: { directories: { app: root, output: join(root, 'output') }, ...overrides },
        // Returning true ends the build before it downloads the toolset.
        effectiveOptionComputed: async ({ desktop }) => {
          desktopEntry = desktop;
          return true;
        },
      });
      return /^Exec=(.*)$/m.exec(desktopEntry)[1];
    }
    expect(await computeExecLine({})).toBe('AppRun %U');
    expect(await computeExecLine({ toolsets: { appimage: '0.0.0' } })).toContain('--no-sandbox');
  });
});
