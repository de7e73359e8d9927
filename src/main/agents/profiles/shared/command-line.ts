/** Removes each `--name value` or `--name=value` from `args`. Returns the values and the remaining arguments. */
export function extractOption(args: readonly string[], ...names: string[]): { values: string[]; rest: string[] } {
  const values: string[] = [];
  const rest: string[] = [];
  const queue = [...args];
  for (let arg = queue.shift(); arg !== undefined; arg = queue.shift()) {
    const [name = ''] = arg.split('=', 1);
    if (arg === '--') rest.push(arg, ...queue.splice(0));
    else if (!names.includes(name)) rest.push(arg);
    else values.push(arg === name ? (queue.shift() ?? '') : arg.slice(name.length + 1));
  }
  return { values, rest };
}
