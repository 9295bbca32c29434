import js from "@eslint/js";
import globals from "globals";

// Paths start at the repository's root, where scripts/lint runs ESLint.
export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
