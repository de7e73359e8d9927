// Runs dependency-cruiser, and adds two checks that its rules cannot express.
import { cruise, format } from 'dependency-cruiser';
import extractOptions from 'dependency-cruiser/config-utl/extract-depcruise-options';

/** Maps each directory to the sibling directories that it imports, with one such import as an example. */
function buildSiblingGraph(modules) {
  const graph = new Map();
  for (const { source, dependencies } of modules) {
    for (const { resolved } of dependencies) {
      const [from, to] = [source, resolved].map((path) => path.split('/').slice(0, -1));
      const depth = from.findIndex((name, index) => name !== to[index]);
      if (depth < 1 || depth >= to.length) continue;
      const [importer, imported] = [from, to].map((names) => names.slice(0, depth + 1).join('/'));
      graph.set(importer, (graph.get(importer) ?? new Map()).set(imported, `${source} → ${resolved}`));
    }
  }
  return graph;
}

function findCyclicImports(graph) {
  function isReachable(start, target) {
    const visited = new Set([start]);
    for (const directory of visited) for (const next of graph.get(directory)?.keys() ?? []) visited.add(next);
    return visited.has(target);
  }
  return [...graph].flatMap(([importer, imports]) =>
    [...imports].flatMap(([imported, example]) => (isReachable(imported, importer) ? example : [])),
  );
}

const sourceDirectory = process.argv[2] ?? 'src';
const { output: result } = await cruise([sourceDirectory], await extractOptions('./.dependency-cruiser.cjs'));
// dependency-cruiser passes with zero modules when it does not support the installed TypeScript.
if (!result.modules.some(({ source, dependencies }) => source.endsWith('.ts') && dependencies.length > 0)) {
  throw new Error(`dependency-cruiser parsed no TypeScript imports in ${sourceDirectory}.`);
}
const { output, exitCode } = await format(result, { outputType: 'err' });
console.log(output.trim());
const cyclicImports = findCyclicImports(buildSiblingGraph(result.modules));
for (const example of cyclicImports) console.log(`  error no-directory-cycles: ${example}`);
process.exitCode = exitCode > 0 || cyclicImports.length > 0 ? 1 : 0;
