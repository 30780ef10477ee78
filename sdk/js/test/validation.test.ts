// LangGraph's own tests of a checkpointer.

import { deltaChannelHistoryTests, validate } from "@langchain/langgraph-checkpoint-validation";
import { Baton } from "baton-sdk";
import { BatonSaver } from "baton-sdk/langgraph";
import { afterAll, describe } from "vitest";
import { transports } from "./scratch.js";

describe.each(transports)("through %s", async (_, open) => {
  const place = await open();
  afterAll(() => place.close());
  const initializer = {
    checkpointerName: "baton-sdk",
    createCheckpointer: () => new BatonSaver(new Baton(place.project())),
  };
  validate(initializer);
  deltaChannelHistoryTests(initializer);
});
