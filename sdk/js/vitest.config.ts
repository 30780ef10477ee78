import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    globals: true, // LangGraph's validation suite expects them
    env: { LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false", OPENAI_AGENTS_DISABLE_TRACING: "1" },
  },
});
