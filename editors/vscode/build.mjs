// Bundles the extension and its view into dist/, or with `--tests` the tests.

import { readdir, readFile, writeFile } from "node:fs/promises";
import { argv } from "node:process";
import { build } from "esbuild";

const common = { bundle: true, target: "es2022", outdir: "dist", logLevel: "warning" };

/** The licences of the packages that went into the bundles. */
async function notices(results) {
  const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
  const folders = inputs.flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const sections = [...new Set(folders)].sort().map(async (folder) => {
    const licence = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
    if (licence === undefined) {
      throw new Error(`${folder} has no licence file`);
    }
    const name = folder.replace(/^.*node_modules\//, "");
    return `${name}\n\n${await readFile(`${folder}/${licence}`, "utf8")}`;
  });
  return (await Promise.all(sections)).join(`\n${"-".repeat(80)}\n`);
}

if (argv.includes("--tests")) {
  const entryPoints = ["test/*.test.ts"];
  await build({
    ...common,
    entryPoints,
    outdir: "dist/test",
    platform: "node",
    packages: "external",
  });
} else {
  const shipped = { ...common, minify: true, metafile: true };
  const results = await Promise.all([
    build({
      ...shipped,
      entryPoints: ["src/extension.ts"],
      platform: "node",
      external: ["vscode"],
    }),
    build({ ...shipped, entryPoints: { view: "view/main.ts" } }),
  ]);
  await writeFile("dist/third-party-notices.txt", await notices(results));
}
