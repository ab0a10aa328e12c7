import { createRequire } from "node:module";

// scripts/lint installs these below build/.
const require = createRequire(new URL("build/node/", import.meta.url));

export default [
  { ignores: ["build/"] },
  require("@eslint/js").configs.recommended,
  {
    languageOptions: { globals: require("globals").browser },
    rules: {
      eqeqeq: "error",
      "no-nested-ternary": "error",
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
];
