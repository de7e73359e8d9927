// electron-builder's afterPack hook, which runs before signing.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// https://learn.microsoft.com/en-us/windows/win32/debug/pe-format
const PE_POINTER_OFFSET = 0x3c;
/** From the PE signature: 4 bytes of signature, 20 of COFF header, and 68 of optional header. */
const SUBSYSTEM_OFFSET = 92;
const CONSOLE_SUBSYSTEM = 3;

/** Windows gives a GUI program no console input, so the `headroom` command runs a console copy of the executable. */
export default function addConsoleExecutable({ electronPlatformName, appOutDir }) {
  if (electronPlatformName !== 'win32') return;
  const source = join(appOutDir, 'Headroom.exe');
  const image = readFileSync(source);
  const signatureOffset = image.readUInt32LE(PE_POINTER_OFFSET);
  if (image.toString('latin1', signatureOffset, signatureOffset + 4) !== 'PE\0\0')
    throw new Error(`${source} has no PE signature at offset ${signatureOffset}.`);
  image.writeUInt16LE(CONSOLE_SUBSYSTEM, signatureOffset + SUBSYSTEM_OFFSET);
  writeFileSync(join(appOutDir, 'headroom-cli.exe'), image);
}
