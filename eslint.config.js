import js from "@eslint/js";
import globals from "globals";

export default [
  // The console is older than this check.
  { ignores: [".venv", "data", "**/built", "app/bookwheel/api/staff"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["**/build.js"], languageOptions: { globals: globals.node } },
];
