import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv", "data", "**/built"] },
  // These are older than this check.
  { ignores: ["**/console/{console,dom,events,experiments,headings,pickers,preview,results,sensitive,server,status,wording}.js"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["**/build.js"], languageOptions: { globals: globals.node } },
];
