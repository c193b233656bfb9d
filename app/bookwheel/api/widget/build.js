// Bundles the widget and each of its panels into built/, or into the folder that is given.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build, transform } from "esbuild";

const stylesAsText = {
  name: "styles as text",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path), { loader: "css", minify: true });
      return { contents: code.trim(), loader: "text" };
    }),
};

await build({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: {
    widget: "element.js",
    details: "panels/details.js",
    picker: "panels/picker.js",
    account: "panels/account.js",
  },
  outdir: process.argv[2] ?? "built",
  banner: { js: "// Made by `make widget`. Edit the sources in the folder above." },
  bundle: true,
  minify: true,
  format: "esm",
  charset: "utf8",
  plugins: [stylesAsText],
});
